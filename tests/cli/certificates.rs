//! Z3 and cvc5 accept the certificate of a proof, and reject it for a specification that breaks it.

use std::ops::Range;

use scr::samples::SAMPLES;
use scr::spec;

use crate::peers::specifications;
use crate::support::{Folder, project_file, sample, tool};

const ACCEPTED: [&str; 3] = ["unsat"; 3];

/// Verifies a specification, and gives the path of each certificate.
fn certify(folder: &Folder, spec: &str, options: &str) -> Vec<String> {
    folder.write("spec.ron", spec);
    let report =
        folder.scr(&format!("verify spec.ron --json --certificates proofs {options}")).json();
    let mut paths = Vec::new();
    for assertion in report["assertions"].as_array().unwrap() {
        let is_explained =
            assertion["certificate"].is_string() != assertion["no_certificate"].is_string();
        assert_eq!(is_explained, assertion["verdict"] == "proved", "{assertion}");
        paths.extend(assertion["certificate"].as_str().map(|name| format!("proofs/{name}")));
    }
    paths
}

#[track_caller]
fn answers(folder: &Folder, solver: &str, path: &str) -> Vec<String> {
    let limit = if solver == "z3" { "-T:120" } else { "--tlimit=120000" };
    let ran = folder.run(solver, [limit, path]);
    assert_eq!(ran.errors, "", "{path}");
    ran.output.lines().map(String::from).collect()
}

/// Where a certificate defines its first step.
fn step_of(certificate: &str) -> Range<usize> {
    let start = certificate.find("(define-fun step-1 ").unwrap();
    start..start + certificate[start..].find("\n(").unwrap()
}

#[test]
fn z3_accepts_the_certificates_of_the_samples() {
    let Some(z3) = tool(&["z3"], "the check of the samples' certificates") else { return };
    let mut count = 0;
    for sample in SAMPLES {
        let folder = Folder::new();
        for path in certify(&folder, sample.text, "") {
            assert_eq!(answers(&folder, z3, &path), ACCEPTED, "{path}");
            count += 1;
        }
    }
    assert!(count >= 30, "{count}");
}

#[test]
fn z3_accepts_the_certificates_of_every_engine() {
    let Some(z3) = tool(&["z3"], "the check of each engine's certificates") else { return };
    let specs: Vec<_> = specifications(6).map(|it| spec::write(&it)).collect();
    for engine in ["auto", "induction", "backward", "pdr", "bdd", "explicit"] {
        let mut count = 0;
        for spec in &specs {
            let folder = Folder::new();
            for path in
                certify(&folder, spec, &format!("--engine {engine} --threads 1 --timeout 5"))
            {
                assert_eq!(answers(&folder, z3, &path), ACCEPTED, "{path} by {engine}:\n{spec}");
                count += 1;
            }
        }
        assert!(count >= 20, "{engine} gave {count}");
    }
}

#[test]
fn cvc5_accepts_certificates_and_prints_nothing_else() {
    let Some(cvc5) = tool(&["cvc5"], "the check of certificates with cvc5") else { return };
    let names = project_file("tests/cases/awkward_names.ron");
    for spec in [names, sample("safety_injection"), project_file("tests/cases2/temporal.ron")] {
        let folder = Folder::new();
        let paths = certify(&folder, &spec, "");
        assert!(!paths.is_empty());
        for path in paths {
            assert_eq!(answers(&folder, cvc5, &path), ACCEPTED, "{path}");
        }
    }
}

#[test]
fn z3_rejects_a_certificate_with_the_step_of_a_mutant_that_breaks_its_assertion() {
    let Some(z3) = tool(&["z3"], "the check of a false certificate") else { return };
    let original = project_file("tests/cases2/temporal.ron");
    // The deadline moves, so only a true clock tells the two apart.
    let late = original.replace(">= 2 min", ">= 121");
    let injection = sample("safety_injection");
    let deaf = injection.replace("@T(mReset = On)", "@F(mReset = On)");
    for (original, mutant) in [(original, late), (injection, deaf)] {
        let [folder, other] = [Folder::new(), Folder::new()];
        // Its proofs look at one step, so there is one to swap.
        let paths = certify(&folder, &original, "--engine pdr");
        let with_a_proof =
            mutant.replace("assertions: [", r#"assertions: [(name: "Any", formula: "true"),"#);
        certify(&other, &with_a_proof, "");
        let mutant = other.read("proofs/Any.smt2");
        let report = other.scr("verify spec.ron --json").json();
        let verdicts = report["assertions"].as_array().unwrap().iter();
        let broken = verdicts.filter(|it| it["verdict"] == "violated");
        let broken = broken.map(|it| format!("proofs/{}.smt2", it["name"].as_str().unwrap()));
        let broken: Vec<_> = broken.filter(|path| paths.contains(path)).collect();
        assert!(!broken.is_empty());
        for path in broken {
            let certificate = folder.read(&path);
            let step = &certificate[step_of(&certificate)];
            folder.write("forged.smt2", certificate.replace(step, &mutant[step_of(&mutant)]));
            assert_eq!(answers(&folder, z3, &path), ACCEPTED, "{path}");
            assert_eq!(answers(&folder, z3, "forged.smt2"), ["unsat", "sat", "unsat"], "{path}");
        }
    }
}

#[test]
fn a_proof_without_a_certificate_says_so_and_a_violation_takes_its_certificate_away() {
    let folder = Folder::new();
    let spec = project_file("tests/cases2/temporal.ron");
    folder.write("spec.ron", &spec);
    let verify = || folder.scr("verify spec.ron --certificates proofs").exits(1);
    verify().prints("no certificate for `HoldsBlankAgain`").prints("1 certificate in proofs");
    assert!(folder.path("proofs/HoldsInTime.smt2").exists());
    folder.write("proofs/notes.smt2", "mine").write("spec.ron", spec.replace(">= 2 min", ">= 121"));
    verify().prints("0 certificates in proofs");
    assert!(!folder.path("proofs/HoldsInTime.smt2").exists());
    assert_eq!(folder.read("proofs/notes.smt2"), "mine");
}
