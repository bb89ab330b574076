//! The review document and the graphs.

use crate::support::{Folder, case, cases, everything, parse, sample};

fn export(text: &str, format: &str) -> String {
    let folder = Folder::new();
    folder
        .write("spec.ron", text)
        .scr(&format!("export spec.ron --to {format} --out out"))
        .exits(0);
    folder.read("out")
}

fn attributes<'a>(page: &'a str, opening: &str) -> Vec<&'a str> {
    page.split(opening).skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn the_report_has_verdicts_evidence_and_links_that_lead_somewhere() {
    let text = sample("safety_injection")
        .replace("to: \"High\"", "to: \"High\", requirements: [\"REQ-7\"]");
    let page = export(&text, "html");
    for wanted in
        ["proved", "violated", "<pre>", "SlowPressure", "<svg", "REQ-7", "name no requirement"]
    {
        assert!(page.contains(wanted), "no {wanted}");
    }
    let (anchors, links) = (attributes(&page, " id=\""), attributes(&page, " href=\""));
    assert!(links.len() > 50);
    for link in links {
        assert!(link.strip_prefix('#').is_some_and(|it| anchors.contains(&it)), "{link}");
    }
}

#[test]
fn a_verdict_says_what_kind_of_claim_it_is_about() {
    let text = case("second_choice").replace("\"FailsShown\",", "\"FailsShown\", kind: Reachable,");
    assert!(export(&text, "html").contains("<i>Reachable: </i>"));
}

#[test]
fn the_report_gives_the_digest_of_the_file() {
    assert!(
        export("Spec(format: 1)", "html")
            .contains("f1b77dabaffc06472b0fc442116e38a5a47e0c2defd57f871a3abd21d5761ab2")
    );
}

#[test]
fn an_authors_text_stays_text_wherever_it_is() {
    let original = parse(&case("awkward_names"));
    let places = original
        .all_entries()
        .flat_map(|(id, it)| it.parts().into_iter().map(move |part| id.at(part)));
    let analyst = scr::analysis::Analyst::default();
    for place in places {
        let mut spec = original.clone();
        spec.set_text(place, "\"><script>");
        let machine = scr::sim::Machine::new(&spec);
        for format in
            [scr::exchange::Format::Html, scr::exchange::Format::Svg, scr::exchange::Format::Dot]
        {
            let export = scr::exchange::export(&machine, b"", format, &analyst).unwrap();
            let text = String::from_utf8(export.bytes).unwrap();
            assert!(!text.contains("<script") && !text.contains("<b>\"Ventil"), "{place:?}");
        }
    }
}

#[test]
fn a_specification_with_errors_is_exported_as_it_is() {
    for (name, text) in cases().into_iter().filter(|(name, _)| name.starts_with("error_")) {
        assert!(export(&text, "html").contains("nothing could be verified"), "{name}");
        assert!(export(&text, "dot").starts_with("digraph"), "{name}");
    }
}

#[test]
fn the_graph_shows_what_is_read_and_marks_a_cycle() {
    let graph = export(&sample("safety_injection"), "dot");
    assert!(
        graph.contains("\"mReset\" -> \"tOverridden\";") && !graph.contains("color=red"),
        "{graph}"
    );
    assert!(export(&case("cruise_cycle"), "dot").contains("color=red"));
}

#[cfg(unix)]
#[test]
fn the_digest_is_of_the_bytes_that_came_through_a_pipe() {
    use sha2::{Digest, Sha256};

    let text = format!("\u{feff}{}", sample("safety_injection").replace('\n', "\r\n"));
    let script = r#"cat spec.ron | "$0" export /dev/stdin --to html --out page.html"#;
    let folder = Folder::new();
    folder.write("spec.ron", &text).run("sh", ["-c", script, env!("CARGO_BIN_EXE_scr")]).exits(0);
    assert!(folder.read("page.html").contains(&format!("{:x}", Sha256::digest(text))));
}

#[test]
fn the_report_shows_what_format_2_adds() {
    let page = export(&everything(), "html");
    for wanted in [
        "<th>Value</th><th>Any start</th>",
        "<b>Ordered: </b>",
        "<th>For each</th>",
        "Section: Pumps/Motors",
        "Mode table for <a href=\"#mode_classes-1\">mcPump[p]</a>",
        "A hot pump stops.",
        "table mcPump[p]</a>, row 1",
        "only the requirements under it",
        "<span class=\"warning\">nothing</span>",
        "not among the requirements</h3>",
        "Kept for the display.",
    ] {
        assert!(page.contains(wanted), "no {wanted}");
    }
    let mut anchors = attributes(&page, "<section id=\"");
    assert_eq!(anchors[1..3], ["findings", "accepted"]);
    anchors.retain(|anchor| *anchor == "requirements");
    assert_eq!(anchors.len(), 1);
    let anchors = attributes(&page, " id=\"");
    for link in attributes(&page, " href=\"#") {
        assert!(anchors.contains(&link), "{link}");
    }
}
