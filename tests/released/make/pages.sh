# shellcheck shell=bash
# What a release generates among the user's files: a policy, a handbook block, and one stamped file of each kind of a site.

git init -q one && cd one || exit
majordomus init
printf '# Ours\n\nBefore.\n' >AGENTS.md
majordomus handbook --into AGENTS.md
printf '\nAfter.\n' >>AGENTS.md
git add . && git commit -qm Begin --no-verify
majordomus site --out site
rm site/index.html site/needs-human.html
pack one
