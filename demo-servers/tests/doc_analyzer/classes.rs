use crate::{call, cases, client};

#[test]
fn documents_are_told_from_articles_about_them() {
    let mut client = client();
    for (expected, text) in cases(include_str!("cases/classes.txt")) {
        let found = call(&mut client, "classify_document", text);
        assert_eq!(found["category"], expected["category"], "{text}\n{found:#}");
        let scores = found["scores"].as_object().unwrap();
        let own = scores[found["category"].as_str().unwrap()].as_f64().unwrap();
        assert!(scores.values().all(|score| score.as_f64().unwrap() <= own));
        let evidence = found["evidence"].as_array().unwrap();
        assert!(
            found["category"] == "其他"
                || evidence.iter().any(|sign| sign["category"] == found["category"])
        );
    }
}
