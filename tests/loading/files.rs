//! A loaded assembly does not depend on its file.

use std::fs;

use rgctx::{ClassLibrary, Config, Runtime};

use crate::support::scratch::Scratch;

fn library(text: &str) -> String {
    format!("public class Lib {{ public static string Text() {{ return \"{text}\"; }} }}")
}

#[test]
fn a_file_may_be_overwritten_emptied_or_deleted_once_it_is_loaded() {
    let scratch = Scratch::new();
    let [old, new] =
        ["old", "new"].map(|text| fs::read(scratch.csharp("Lib.dll", &library(text), &[])).unwrap());
    let user = "public class User { public static object Touch() { return typeof(Lib); } }";
    let user = scratch.csharp("User.dll", user, &["-r:Lib.dll"]);
    for replacement in [Some(&new[..]), Some(&[]), None] {
        for is_referenced in [false, true] {
            let file = scratch.write("Lib.dll", &old);
            let runtime = Runtime::new(Config::new()).unwrap();
            if is_referenced {
                let touch = runtime.load(&user).unwrap().find_type("User").unwrap();
                touch.function::<(), rgctx::Object>("Touch").unwrap().call(()).unwrap();
            } else {
                runtime.load(&file).unwrap();
            }
            match replacement {
                Some(bytes) => fs::write(&file, bytes).unwrap(),
                None => fs::remove_file(&file).unwrap(),
            }
            let text = runtime.find_type("Lib").unwrap().function::<(), String>("Text").unwrap();
            assert_eq!(text.call(()).unwrap(), "old");
        }
    }
}

#[test]
fn so_may_a_class_library_that_the_host_has_brought_along() {
    let scratch = Scratch::new();
    let core = scratch.write("mscorlib.dll", fs::read("/usr/lib/mono/4.5/mscorlib.dll").unwrap());
    let runtime =
        Runtime::new(Config::new().class_library(ClassLibrary::Directory(scratch.path().into()))).unwrap();
    fs::write(core, "").unwrap();
    let escape = runtime.find_type("System.Security.SecurityElement").unwrap();
    assert_eq!(escape.function::<(String,), String>("Escape").unwrap().call(("<",)).unwrap(), "&lt;");
}

#[test]
fn what_is_not_a_file_is_refused_without_being_read() {
    let runtime = Runtime::new(Config::new()).unwrap();
    let message = runtime.load("/dev/zero").unwrap_err().to_string();
    assert!(message.contains("not a regular file"), "{message}");
}
