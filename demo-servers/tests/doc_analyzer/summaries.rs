use crate::{call, client};

fn summary(text: &str) -> String {
    call(&mut client(), "summarize_document", text)["summary"].as_str().unwrap().to_owned()
}

#[test]
fn a_short_text_comes_back_whole() {
    for text in [
        "今天下雨。\n\n会议改到周五！",
        "It rains.  The meeting moves\nto Friday",
        "a * b * c = snake_case_name",
    ] {
        assert_eq!(summary(text), text);
    }
    assert_eq!(
        summary("# Notice\n\nThe **meeting** moves to [Friday](https://example.com)."),
        "Notice\nThe meeting moves to Friday."
    );
}

#[test]
fn a_chinese_summary_skips_bylines_and_code_for_what_the_text_sets_out_to_do() {
    let text = "# 城市雨水花园\n\n> 作者：张三，转载请注明出处。\n\n```\nlet 雨水花园 = 1;\n```\n\n\
        暴雨过后，许多城市的低洼路段都会积水，给出行带来不便。去年夏天，我在路上等了两个小时。\
        那天的晚饭也因此推迟了很久，家里人都很着急。\n\n\
        本文介绍**雨水花园**的设计方法，并比较三种[土壤](https://example.com)的渗水效果。\
        雨水花园通过植物和土壤滞留雨水，能够减轻管网的压力。";
    let found = call(&mut client(), "summarize_document", text);
    assert_eq!(
        found["summary"],
        "城市雨水花园\n暴雨过后，许多城市的低洼路段都会积水，给出行带来不便。\
         本文介绍雨水花园的设计方法，并比较三种土壤的渗水效果。雨水花园通过植物和土壤滞留雨水，能够减轻管网的压力。"
    );
    assert_eq!(found["keywords"][0], "雨水");
    assert_eq!(found["length"], text.chars().count());
}

#[test]
fn an_english_summary_unwraps_lines_and_does_not_stop_at_abbreviations() {
    let filler = "Lunch was served at noon and nobody complained about it. The bus home left late. \
        Several visitors bought postcards at the station while they waited.";
    let text = format!(
        "Dr. Doe of Contoso Inc. tested rain gardens in the U.S. and found that they\n\
         hold back most of a storm's water. Rain gardens cost less than new pipes, and\n\
         a city can build the gardens one street at a time.\n\n{filler}"
    );
    assert_eq!(
        summary(&text),
        "Dr. Doe of Contoso Inc. tested rain gardens in the U.S. and found that they hold back most of a storm's \
         water. Rain gardens cost less than new pipes, and a city can build the gardens one street at a time."
    );
}

#[test]
fn the_title_gives_way_to_a_best_sentence_that_only_fits_alone() {
    let best = format!("本文介绍{}的设计。", "雨水花园、".repeat(23));
    assert_eq!(
        summary(&format!(
            "# 雨水花园的设计与维护方法\n\n{best}那天的晚饭推迟了很久，家里人都很着急。"
        )),
        best
    );
}

#[test]
fn a_sentence_over_the_budget_is_cut_and_marked() {
    let chinese = summary(&"雨水花园能够滞留雨水，".repeat(30));
    assert!(
        chinese.ends_with("雨水…") && (100..=130).contains(&chinese.chars().count()),
        "{chinese}"
    );
    let english = summary(&"rain gardens hold water ".repeat(30));
    assert!(english.ends_with('…') && (50..=65).contains(&english.split(' ').count()), "{english}");
}
