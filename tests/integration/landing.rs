//! Random histories in real git. A session, `await` and a colleague's clone must agree on whether work has landed.

use crate::harness::Sandbox;

#[test]
fn every_asker_finds_a_landing_exactly_when_there_was_one() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut story = vec!["git switch -qc it; majordomus start work".to_owned()];
        let is_own = seed % 4 != 0;
        let commits = (0..random.usize(1..4))
            .map(|step| format!("save mine/{}{step}", random.usize(..2)))
            .collect::<Vec<_>>()
            .join("; ");
        story.push(match is_own {
true => format!("{commits}; git push -q origin it"),
false => format!("(cd ../seed; git switch -qc theirs; {commits}; git push -q origin theirs; git switch -q main); git fetch -q; git reset -q --hard $(git rev-parse origin/theirs)"),
});
        story.push("cd ../seed; git fetch -q ../one it".to_owned());
        story.extend((0..random.usize(..3)).map(|step| format!("save trunk/{step}")));
        let forms = [
            "git merge -q --squash FETCH_HEAD; git commit -qm Squash",
            "git cherry-pick ..FETCH_HEAD",
            "save unrelated",
            "git merge -q --no-ff -m 'Merge it' FETCH_HEAD",
        ];
        let form = random.usize(..forms.len() - usize::from(!is_own));
        story.push(forms[form].to_owned());
        if form != 2 && random.bool() {
            story.push("for file in mine/*; do edit $file 1d; done; git commit -qam Later".to_owned());
        }
        story.push("git push -q origin main; cd ../one; settle".to_owned());

        let sandbox = Sandbox::new();
        sandbox.sh("", "team one two </dev/null");
        sandbox.sh("one", &story.join("\n"));
        let has_landed = is_own && form != 2;
        let said = [
            sandbox.run("one", &["await", "--landed", "it", "--timeout", "0"]).code == 0,
            sandbox.sh("two", "states; settle").contains("one finished"),
            sandbox.sh("one", "states; settle").contains("one finished"),
        ];
        assert_eq!(said, [has_landed; 3], "{story:#?}");
    }
}
