# shellcheck shell=sh
# Forty sessions in two clones, with asks, work in review and 300 tasks, made by the program itself in $ROOT.
# It needs the words of tests/support/prelude.sh. The cockpit is meant to run in $ROOT/shop.

mkdir -p "$ROOT/seed/decisions" && cd "$ROOT/seed" || exit
printf '%s\n' --- 'id: DEC-7' 'title: Keep invoices ten years?' 'status: proposed' --- >decisions/DEC-7.md
workplan PAY 'status: active'
task PAY-1 'Credit entries in the ledger' 'status: todo'
task PAY-2 "Get the bank's signing keys" 'status: wait' 'needs_human: true' 'blocking_reason: The bank hands them over in person'
task PAY-3 'Send refunds to the bank' 'status: wait' 'depends_on: [PAY-1, PAY-2]' 'blocking_reason: Needs entries and keys'
task PAY-4 'Refund button at checkout' 'status: wait' 'depends_on: [PAY-3, WEB-1]' 'blocking_reason: Nothing to call yet'
task PAY-5 'Nightly reconciliation' 'status: wait' 'depends_on: [PAY-3]' 'blocking_reason: No refunds to reconcile'
task PAY-6 'Approve invoice retention' 'status: wait' 'needs_human: true' 'decision_id: DEC-7' 'blocking_reason: Legal has to sign it off'
workplan WEB 'status: active'
task WEB-1 'New order page' 'status: done'
task WEB-2 'Translate the basket' 'status: todo'
task WEB-3 'Lazy-load product images' 'status: todo'
task WEB-4 'Show delivery windows' 'status: wait' 'blocked_on: message-from:carrier' 'blocking_reason: Their API key is promised'
task WEB-5 'Drop the old theme' 'status: wait' 'blocking_reason: Not sure that nobody uses it'
# Each port is a chain, so most of its tasks are to do, but not yet on offer.
for port in AT BE CH CZ DE DK ES FI FR GB IE IT NL NO PL PT SE; do
    workplan "WORLD-$port" "title: Open the shop in $port" 'status: active'
    for step in $(seq 17); do
        status=todo
        [ "$step" -gt 5 ] || status='done'
        task "WORLD-$port-$step" "Step $step of the launch in $port, with its prices, its taxes and its legal pages" "status: $status"
        [ "$step" = 1 ] || edit "$WORKPLAN" "/^id: WORLD-$port-$step\$/a depends_on: [WORLD-$port-$((step - 1))]"
    done
done
edit workplans/WORLD-SE.md '/^id: WORLD-SE-17$/a needs_human: true'
mkdir src && seq 200 | tee src/gallery.rs src/prices.rs >src/orders.rs
team shop builder <<'POLICY'
[trunk]
max_behind = 20
[identifiers]
adr = "docs/adr/{id}-*.md"
[lanes]
release = "build-01"
[await]
poll = "1s"
POLICY
git -C "$ROOT/seed" tag v1.8.0 && git -C "$ROOT/seed" push -q origin v1.8.0

# member CLONE NAME COMMITS-BEHIND SILENCE INTENT ARGUMENT...
member() {
    git -C "$ROOT/$1" worktree add -q --no-track -b "$2" "$ROOT/$2" "origin/main~$3" || return
    name=$2 silence=$4 && shift 4
    # A late session is refused its claims, and is on the board all the same.
    MAJORDOMUS_CLOCK_SKEW=-$silence majordomus -C "$ROOT/$name" start "$@" >/dev/null || [ $? = 1 ]
}
advance 40
git -C "$ROOT/shop" pull -q
git -C "$ROOT/builder" pull -q
member builder vendor 12 3h 'Update the vendored PDF library' --path vendor/pdf
member builder search 9 50m 'Rank results by stock' --path src/search
member builder tax 6 35m 'Reverse charge for EU businesses' --path src/tax
member builder api 0 4m 'Paginate the orders endpoint' --path src/api/orders.rs --path docs/api.md
member shop auth 2 3m 'Passkeys at sign-in' --path src/auth --id adr:0014
member shop basket 1 3m 'Keep the basket across devices' --path src/basket
member builder cache 4 2m 'Expire prices when a sale ends' --path src/cache
member builder ci 0 2m 'Split the slow test job' --path .github/workflows
member shop docs 3 2m 'Rewrite the set-up guide' --path docs/setup.md
member builder export 34 1m 'CSV export of orders' --path src/export
member shop flags 0 1m 'Remove finished feature flags' --path src/flags.rs --path config --path src/app.rs --path src/routes.rs --path src/jobs.rs
member builder images 7 1m 'Serve AVIF thumbnails' --path src/images
member shop ledger 0 1m 'Credit entries for refunds' --path src/billing
member builder mail 15 1m 'Retry bounced receipts' --path src/mail
member builder metrics 1 0s 'Trace slow checkouts' --path src/metrics
member shop orders 0 0s 'Split shipments' --path src/orders
member builder stock 5 0s 'Reserve stock at checkout' --path src/apps
member builder triage 0 0s 'Look for the flaky test'
member shop web 2 0s 'Keyboard use in the menu' --path web/menu
for number in $(seq -w 17); do
    member builder "worker-$number" 1 0s "Port the shop to market $number" --path "src/markets/$number"
done
majordomus -C "$ROOT/shop" start 'Plan the next release' --path CHANGELOG.md
majordomus -C "$ROOT/ledger" take PAY-1
majordomus -C "$ROOT/triage" ask 'Who knows why the basket test needs a real clock?'
majordomus -C "$ROOT/api" ask 'May I rename the order id field?' --to orders
(cd "$ROOT/auth" && save src/auth/passkey.rs && git push -q origin auth && majordomus review)
majordomus -C "$ROOT/cache" ask 'Is the price cache shared between regions?' --json | grep -oE 'ask-[0-9a-f]+' | head -n 1 |
    xargs majordomus -C "$ROOT/metrics" take

# in_review NAME TASK INTENT FILE SCRIPT
in_review() (
    member builder "$1" 0 5h "$3" --path "$4" && cd "$ROOT/$1" && export MAJORDOMUS_CLOCK_SKEW=-5h && majordomus take "$2" &&
        edit "$4" "$5" && git commit -qam "$3" && git push -q origin "$1" && majordomus finish
)
in_review thumbnails WEB-3 'Lazy-load product images' src/gallery.rs '40,44s/$/ lazily/'
in_review austria WORLD-AT-6 'Prices with Austrian VAT' src/prices.rs '12,15s/$/ with VAT/'
in_review belgium WORLD-BE-6 'Prices in three languages' src/prices.rs '14,20s/$/ translated/'

# More collisions: with work that is not pushed, with work that is not committed, and with somebody who has no hooks.
(cd "$ROOT/tax" && edit src/prices.rs '19,23s/$/ reversed/' && edit src/orders.rs '150s/$/ reversed/' &&
    git commit -qam 'Reverse the charge' && majordomus check)
(cd "$ROOT/orders" && edit src/orders.rs '80,96s/$/ split/')
(cd "$ROOT/seed" && git switch -qc rename-order-id && edit src/orders.rs '90,91s/$/ renamed/' &&
    git commit -qam 'Rename the id' && git push -q origin HEAD && git switch -q main)
