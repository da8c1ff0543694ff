use crate::Desk;

fn commands(desk: &Desk) -> Vec<String> {
    let help = desk.ok("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names: Vec<String> = listed.filter_map(|line| line.split_whitespace().next()).map(String::from).collect();
    assert!(names.contains(&"detect".into()));
    names.into_iter().filter(|name| name != "help").collect()
}

#[test]
fn every_command_has_examples_that_parse() {
    let desk = Desk::new();
    for command in commands(&desk) {
        let help = desk.ok(&format!("{command} --help")).stdout;
        let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  alcon ")).collect();
        assert!(!examples.is_empty(), "{command} has no example");
        for example in examples {
            // Arguments are read from left to right, so a wrong one is refused before the help is reached.
            desk.ok(&format!("{} --help", example.split(['|', '>']).next().unwrap()));
        }
    }
}

#[test]
fn the_man_page_and_the_completions_cover_every_command() {
    let desk = Desk::new();
    let page = desk.ok("man").stdout;
    let scripts = ["bash", "zsh", "fish"].map(|shell| desk.ok(&format!("completions {shell}")).stdout);
    for command in commands(&desk) {
        assert!(page.contains(&format!("ALCON {}", command.to_uppercase())), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command) && script.contains("same-kinds")), "{command}");
    }
}

#[test]
fn detect_lists_its_variants() {
    let help = Desk::new().ok("detect --help").stdout;
    assert!(alcon_detect::Variant::ALL.iter().all(|variant| help.contains(variant.summary())));
}
