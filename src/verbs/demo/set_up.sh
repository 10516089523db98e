# shellcheck shell=sh
# Makes the demo's team: a bare origin, and the clones ana and ben with the hooks installed.
git config --global init.defaultBranch main
git init -q --bare origin.git
for name in Ana Ben; do
    folder=$(echo "$name" | tr '[:upper:]' '[:lower:]')
    git init -q "$folder"
    git -C "$folder" remote add origin "$PWD/origin.git"
    git -C "$folder" config user.name "$name"
    git -C "$folder" config user.email "$folder@example.com"
done

cd ana || exit
printf '%s\n' '[trunk]' 'has_remote = true' 'max_behind = 2' '' '[board]' 'announce = "auto"' >policy.toml
echo 'total = price' >cart.txt
git add .
git commit -qm 'Open the shop'
git push -qu origin main
git -C ../ben pull -q origin main
for day in Monday Tuesday Wednesday; do
    echo "Open on $day" >>hours.txt
    git add hours.txt
    git commit -qm "Open on $day"
done
git push -q
git switch -qc tax
majordomus install

cd ../ben || exit
git switch -qc discount
majordomus install
mkdir workplans
cat >workplans/SALE.md <<'PLAN'
---
id: SALE
status: active
---

## Print the vouchers

```task
id: SALE-1
status: wait
blocking_reason: later
```
PLAN
