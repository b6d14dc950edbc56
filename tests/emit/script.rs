//! The language of examples/script.

use rgctx::{Method, Object, Runtime, Stress};

use super::language::{Result, Script, read};
use super::rig::{Rig, builtin, in_every_mode};

/// The method for the last form. The others have run.
fn compile(runtime: &Runtime, source: &str) -> Result<Method> {
    let (mut script, mut forms) = (Script::new(runtime)?, read(source)?);
    let last = forms.pop().ok_or("no form")?;
    for form in forms {
        script.compile(&form)?.invoke(&[])?;
    }
    script.compile(&last)
}

fn evaluate(runtime: &Runtime, source: &str) -> Result<String> {
    Script::new(runtime)?.run(source)
}

#[test]
fn each_form_gives_its_value() {
    let rig = Rig::new();
    for (source, value) in [
        ("(+ 1 2 ((lambda () 3)) 4 5)", "15"),
        (r#"(if (< 2 1) 7 "seven")"#, "seven"),
        (r#"(.ToString (if (< 1 2) 7 "seven"))"#, "7"),
        (r#"(+ 1 (if true 7 "seven"))"#, "8"),
        ("(- (* 2 (/ 9 2)) (% 7 4) (- 1))", "7"),
        ("(and (< 1 2) (not (= 1 2)) (>= 2 2))", "True"),
        ("(or (> 1 2) (<= 2 1))", "False"),
        (r#"(and false (System.Int32.Parse "not run"))"#, "False"),
        (r#"(or false "last")"#, "last"),
        ("(let ((x 2) (y (* x x))) (+ (let ((x 10)) x) x y))", "16"),
        ("(let ((add (lambda (x) (lambda (y) (+ x y))))) ((add 3) 4))", "7"),
        ("(define (twice (f (fn number number)) x) (f (f x))) (define (sq x) (* x x)) (twice sq 3)", "81"),
        ("(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))) (fib 20)", "6765"),
        ("(define (f) 1) (define (g) (+ (f) 10)) (g) (define (f) 2) (g)", "12"),
        (r#"(.ToUpper (.Substring "a script" 2))"#, "SCRIPT"),
        (r#"(+ (.get_Length "four") (System.Math.Sqrt 9) (.CompareTo 2 1))"#, "8"),
        (r#"(.ToString (.Append (.Append (new System.Text.StringBuilder) "n=") 1.5))"#, "n=1.5"),
        ("(System.GC.Collect)", "null"),
        ("(define (inf nan) nan) (inf -2.5e1)", "-25"),
    ] {
        assert_eq!(evaluate(&rig, source).map_err(|error| error.to_string()), Ok(value.into()), "{source}");
    }
}

#[test]
fn a_mistake_is_an_error() {
    let rig = Rig::new();
    for (source, words) in [
        ("(+ 1", "parentheses"),
        ("(+ x 1)", "'x' is not defined"),
        (r#"(+ 1 "two")"#, "no conversion from 'System.String' to 'System.Double'"),
        (r#"(+ 1 (if false 7 "seven"))"#, "InvalidCastException"),
        ("(if true 1)", "wrong operands"),
        ("(1 2)", "is no function"),
        ("(define (f x) x) (f)", "takes 1 arguments"),
        ("(define (f x) x) (define (f) 1)", "must keep the types"),
        ("(define (f n) (+ 1 (f n))) (f 1)", "StackOverflowException"),
    ] {
        let error = evaluate(&rig, source).unwrap_err().to_string();
        assert!(error.contains(words), "{source}: {error}");
    }
}

#[test]
fn typed_code_boxes_nothing() -> Result<()> {
    let rig = Rig::with(builtin().stress(Stress::NoOptimize));
    let allocated = |source| {
        let function = compile(&rig, source)?.typed::<(), f64>()?;
        Result::Ok(rig.allocated(|| function.call(())))
    };
    let lambda = compile(&rig, "(lambda () 3)")?.typed::<(), Object>()?;
    assert_eq!(allocated("(+ 1 2 ((lambda () 3)) 4 5)")?, rig.allocated(|| lambda.call(())));
    assert_eq!(allocated("(let ((x 2)) (+ (if (and (< x 3) true) x 0) (.CompareTo x 1)))")?, 0);
    assert_eq!(allocated("(define (sum n all) (if (= n 0) all (sum (- n 1) (+ all n)))) (sum 100 0)")?, 0);
    assert_eq!(
        allocated(r#"(define (f x) (+ 1 (if (< x 1) 7 "seven"))) (f 0)"#)?,
        rig.allocated(|| rig.to_object(7.0))
    );
    Ok(())
}

#[test]
fn tail_calls_run_in_constant_stack() {
    in_every_mode(|rig, _, _| {
        for (source, value) in [
            (
                "(define (sum n all) (if (= n 0) all (let ((m (- n 1))) (sum m (+ all n))))) (sum 1e6 0)",
                "500000500000",
            ),
            (r#"(define (down n) (if (> n 0) (down (- n 1)) (if (= n 0) "zero" n))) (down 1e6)"#, "zero"),
            ("(define (down n) (or (= n 0) (and (> n 0) (down (- n 1))))) (down 1e6)", "True"),
            ("(define (down n) (if (= n 0) 0 ((lambda () (down (- n 1)))))) (down 1e6)", "0"),
            (
                "(define (odd n) false)
                 (define (even n) (if (= n 0) true (odd (- n 1))))
                 (define (odd n) (if (= n 0) false (even (- n 1))))
                 (even 1000001)",
                "False",
            ),
        ] {
            assert_eq!(
                evaluate(rig, source).map_err(|error| error.to_string()),
                Ok(value.into()),
                "{source}"
            );
        }
        Ok(())
    });
}
