//! Finding out what an assembly has, handles to fields and properties, and assemblies that the host supplies.

use std::fs;
use std::sync::{Arc, Mutex};

use rgctx::{Attribute, Config, Error, Object, Result, Runtime};

use super::engine::{Vec3, everywhere, vec3};
use super::guest::{self, assert_fails, thrown};
use crate::support::program::MCS;

fn names<T: ToString>(all: impl IntoIterator<Item = T>) -> Vec<String> {
    all.into_iter().map(|item| item.to_string()).collect()
}

#[test]
fn components_are_found_by_their_attribute() -> Result<()> {
    everywhere(|runtime, assembly| {
        let (mark, tag) = (assembly.find_type("ComponentAttribute")?, assembly.find_type("TagAttribute")?);
        let mut found = Vec::new();
        for ty in assembly.types()? {
            if let Some(attribute) = ty.attribute(&mark)? {
                found.push((ty.to_string(), ty.is_public()?, attribute.instantiate()?.get::<i32>("Order")?));
            }
        }
        assert_eq!(found, [("Player".into(), true, 2), ("Player+Shadow".into(), false, 0)]);

        let player = assembly.find_type("Player")?;
        let text = |attribute: Option<Attribute>| {
            tag.property("Text")?.get::<String>(&attribute.unwrap().instantiate()?)
        };
        assert_eq!(
            names(player.attributes()?.iter().map(Attribute::class)),
            ["ComponentAttribute", "TagAttribute"]
        );
        assert_eq!(text(assembly.attribute(&tag)?)?, "whole");
        assert_eq!(text(player.attribute(&tag)?)?, "component");
        assert_eq!(text(player.method("Update")?.attribute(&tag)?)?, "each frame");
        assert_eq!(text(player.field("Health")?.attribute(&tag)?)?, "saved");
        assert_eq!(text(player.property("Place")?.attribute(&tag)?)?, "shown");
        assert!(runtime.assemblies()?.iter().any(|it| it.name() == "engine"));
        Ok(())
    })
}

#[test]
fn a_type_tells_its_relatives_and_members() -> Result<()> {
    everywhere(|_runtime, assembly| {
        let player = assembly.find_type("Player")?;
        let (actor, updated) = (player.base_type()?.unwrap(), player.interfaces()?.remove(0));
        assert_eq!(
            (actor.name()?, actor.is_abstract()?, player.is_abstract()?),
            ("Actor".into(), true, false)
        );
        assert_eq!((updated.is_interface()?, updated.base_type()?), (true, None));
        assert!(assembly.find_type("Kind")?.is_enum()? && assembly.find_type("Box`1")?.is_open()?);
        assert_eq!(player.array()?.element_type()?.unwrap().assembly()?.name(), "engine");

        let fields = player.fields()?.into_iter().filter(|it| it.is_public().unwrap());
        assert_eq!(names(fields), ["Actor.Health", "Player.Usual", "Player.Count", "Player.Most"]);
        assert_eq!(names(player.properties()?), ["Player.Place", "Player.Title", "Player.Twice"]);
        let methods = names(player.all_methods()?);
        for (name, is_there) in [
            ("Player.Update", true),
            ("Actor.Update", false),
            ("Actor.set_Title", true),
            ("Player..ctor", true),
            ("Actor..ctor", false),
        ] {
            assert_eq!(methods.iter().any(|it| it == name), is_there, "{name} in {methods:?}");
        }
        Ok(())
    })
}

#[test]
fn handles_read_and_write_fields_and_properties() -> Result<()> {
    everywhere(|runtime, assembly| {
        let class = assembly.find_type("Player")?;
        let (player, other) = (class.new_object(())?, runtime.to_object("text")?);
        let (health, count) = (class.field("Health")?, class.field("Count")?);
        health.set(&player, 20)?;
        count.set(None, 21)?;
        assert_eq!((health.get::<i32>(&player)?, class.property("Twice")?.get::<i32>(None)?), (20, 42));
        assert_eq!(class.field("Usual")?.get::<i16>(None)?, -4);
        let (place, title) = (class.property("Place")?, class.property("Title")?);
        place.set(&player, vec3(1.0, 2.0, 3.0))?;
        title.set(&player, "hero")?;
        assert_eq!(
            (class.field("place")?.get::<Vec3>(&player)?.z, &*title.get::<String>(&player)?),
            (3.0, "the hero")
        );
        assert_eq!(place.value_type()?, assembly.find_type("Vec3")?);

        assert_fails!(health.get::<i32>(None), Error::Mismatch(_));
        assert_fails!(health.get::<f32>(&player), Error::Mismatch(_));
        assert_fails!(health.set(&other, 1), Error::Mismatch(_));
        assert_fails!(count.get::<i32>(&player), Error::Mismatch(_));
        assert_fails!(class.field("Most")?.set(None, 1), Error::Mismatch(_));
        assert_fails!(class.property("Twice")?.set(None, 1), Error::Mismatch(_));
        assert_fails!(place.get::<Object>(&other), Error::Mismatch(_));
        assert_fails!(class.property("Missing"), Error::NotFound(_));
        Ok(())
    })
}

#[test]
fn a_resolver_supplies_what_is_in_no_file() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let build = |name: &str, source: &str, flags: &[&str]| {
        let file = folder.path().join(format!("{name}.cs"));
        fs::write(&file, source).unwrap();
        MCS.run(&file, folder.path(), &[&["-target:library"], flags].concat()).unwrap();
        fs::read(file.with_extension("dll")).unwrap()
    };
    let physics = build("Physics", "public class Solid { public static int Mass() => 5; }", &[]);
    let source =
        "public class Rock : Solid { } public class Game { public static int Run() => Solid.Mass(); }";
    let game = build("Game", source, &["-reference:Physics.dll"]);
    let start = |config: Config, answer: Option<Vec<u8>>| -> Result<_> {
        let asked = Arc::new(Mutex::new(Vec::new()));
        let noted = asked.clone();
        let runtime = Runtime::new(config.resolver(move |name| {
            noted.lock().unwrap().push(name.to_owned());
            answer.clone()
        }))?;
        runtime.load_bytes(&game[..])?;
        Ok((runtime, asked))
    };
    for config in [
        guest::builtin(),
        guest::mono(),
        #[cfg(target_pointer_width = "64")]
        guest::dotnet(),
    ] {
        let (runtime, asked) = start(config, Some(physics.clone()))?;
        assert_eq!(runtime.find_type("Rock")?.base_type()?.unwrap().assembly()?.name(), "Physics");
        assert_eq!(runtime.find_type("Game")?.call::<_, i32>("Run", ())?, 5);
        assert_eq!(*asked.lock().unwrap(), ["Physics"]);
    }
    for (answer, class) in
        [(None, "System.IO.FileNotFoundException"), (Some(game.clone()), "System.BadImageFormatException")]
    {
        let (runtime, _) = start(guest::builtin(), answer)?;
        assert_eq!(thrown(runtime.find_type("Game")?.call::<_, i32>("Run", ())).type_name(), class);
    }
    Ok(())
}
