//! Writes down a run in the format of `cases/`.

pub struct Transcript {
    text: String,
    step: u64,
}

impl Transcript {
    pub fn new(seed: u64) -> Self {
        Self { text: format!("# The simulated team of seed {seed}\n\n```console\n"), step: 0 }
    }

    pub fn begin_step(&mut self, step: u64, worker: &str, action: &str) {
        self.step = step;
        self.text += &format!("```\n\nStep {step}, {worker}: {action}.\n\n```console\n");
    }

    pub fn add(&mut self, command: &str, output: &str, code: i32) {
        self.text += &format!("$ {}\n", command.replace('\n', "\n> "));
        for line in output.lines() {
            self.text += &format!("{line}\n");
        }
        if code != 0 {
            self.text += &format!("? {code}\n");
        }
    }

    pub fn step(&self) -> u64 {
        self.step
    }

    pub fn text(&self) -> String {
        format!("{}```\n", self.text)
    }
}
