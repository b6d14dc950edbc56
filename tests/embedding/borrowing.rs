//! Blittable structs, references and spans, in calls and in closures.

use rgctx::{Blittable, Error, Object, Ref, Result, Stress};

use super::engine::{self, Vec3, everywhere, on_libraries, vec3};
use super::guest::{self, assert_fails, thrown};

type Matrix = [[f32; 4]; 4];

#[derive(Clone, Copy, Debug, Default, PartialEq, Blittable)]
#[repr(C)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    is_awake: bool,
    mass: f64,
}

#[derive(Clone, Copy, Blittable)]
#[repr(C)]
struct Pair<A, B>(A, B);

fn counting() -> Matrix {
    std::array::from_fn(|row| std::array::from_fn(|column| (4 * row + column) as f32))
}

#[test]
fn a_blittable_struct_of_any_size_travels_whole() -> Result<()> {
    everywhere(|_runtime, assembly| {
        let plain = assembly.find_type("Plain")?;
        assert_eq!(
            plain.call::<_, Vec3>("Sum", (vec3(1.0, 2.0, 3.0), vec3(0.5, 0.5, 0.5)))?,
            vec3(1.5, 2.5, 3.5)
        );
        let swapped: Matrix = plain.call("Swap", (counting(), -1f32))?;
        assert_eq!([swapped[0], swapped[3]], [[0.0, 4.0, 2.0, 3.0], [12.0, 13.0, 14.0, -1.0]]);
        assert_eq!(plain.call::<_, f32>("Trace", (counting(),))?, 30.0);
        assert_eq!(plain.call::<_, Pair<i32, f64>>("Heavier", (Pair(2, 0.5),))?.1, 2.5);
        assert_eq!(plain.call::<_, i32>("Check", (Pair([1u8, 2, 3, 4, 5, 60], -4i16),))?, 56);

        let bodies = [Body { mass: 2.0, ..Body::default() }, Body { is_awake: true, ..Body::default() }];
        plain.set("Bodies", &bodies)?;
        assert_eq!(plain.get::<Vec<Body>>("Bodies")?, bodies);
        assert_fails!(plain.get::<Vec<Vec3>>("Bodies"), Error::Mismatch(_));
        assert_fails!(plain.set("Bodies", &[Vec3::default()]), Error::Mismatch(_));
        Ok(())
    })
}

#[test]
fn the_plain_structs_of_the_core_library_are_blittable() -> Result<()> {
    #[derive(Clone, Copy, Blittable)]
    #[repr(C)]
    struct Guid(i32, [i16; 2], [u8; 8]);
    on_libraries(
        |config| config,
        |runtime, _| {
            let (guid, span) = (runtime.find_type("System.Guid")?, runtime.find_type("System.TimeSpan")?);
            let id: Guid = guid.call("Parse", ("00000001-0002-0003-0405-060708090a0b",))?;
            assert_eq!((id.0, id.1, id.2), (1, [2, 3], [4, 5, 6, 7, 8, 9, 10, 11]));
            assert_eq!(span.call::<_, [i64; 1]>("FromSeconds", (2.0,))?, [20_000_000]);
            assert_fails!(
                runtime.find_type("System.DateTime")?.call::<_, [u64; 1]>("get_UtcNow", ()),
                Error::Mismatch(_)
            );
            Ok(())
        },
    )
}

#[cfg(target_pointer_width = "64")]
#[test]
fn the_vectors_and_matrices_of_dotnet_are_blittable() -> Result<()> {
    let runtime = rgctx::Runtime::new(guest::dotnet().property("System.Globalization.Invariant", "true"))?;
    let (matrix, vector) =
        (runtime.find_type("System.Numerics.Matrix4x4")?, runtime.find_type("System.Numerics.Vector3")?);
    assert_eq!(matrix.call::<_, Matrix>("Transpose", (counting(),))?[0], [0.0, 4.0, 8.0, 12.0]);
    assert_eq!(
        vector.call::<_, Vec3>("Transform", (vec3(1.0, 0.0, 0.0), counting()))?,
        vec3(12.0, 14.0, 16.0)
    );
    Ok(())
}

#[test]
fn a_wrong_layout_is_refused_with_the_first_difference() -> Result<()> {
    #[derive(Clone, Copy, Blittable)]
    #[repr(C)]
    struct Swapped {
        velocity: Vec3,
        position: Vec3,
        is_awake: bool,
        mass: f64,
    }
    let (_runtime, assembly) = engine::start(guest::builtin())?;
    let plain = assembly.find_type("Plain")?;
    for (outcome, why) in [
        (
            plain.function::<([f32; 4], Vec3), Vec3>("Sum").map(drop),
            "'Vec3' has 12 bytes, and the host's type has 16",
        ),
        (
            plain.function::<(Vec3, Vec3), Pair<[f32; 2], i32>>("Sum").map(drop),
            "float32 at byte 8 where the host's type has int32",
        ),
        (
            plain.method("Wake")?.typed::<(Ref<Swapped>, Ref<i32>), ()>().map(drop),
            "is at byte 12, and the host's `velocity` is at byte 0",
        ),
        (plain.function::<([usize; 1],), i32>("Take").map(drop), "'System.String' is a reference"),
        (plain.function::<(Body, Ref<i32>), ()>("Wake").map(drop), "fits none of"),
    ] {
        assert!(matches!(&outcome, Err(Error::Mismatch(text)) if text.contains(why)), "{outcome:?}");
    }
    Ok(())
}

#[test]
fn a_call_passes_variables_for_ref_and_out() -> Result<()> {
    for config in [guest::builtin(), guest::builtin().stress(Stress::CollectAlways)] {
        let (_runtime, assembly) = engine::start(config)?;
        let plain = assembly.find_type("Plain")?;
        let (mut body, mut count) = (Body { mass: 1.5, ..Body::default() }, 0);
        plain.call::<_, ()>("Wake", (&mut body, &mut count))?;
        assert_eq!((body.is_awake, body.mass, count), (true, 3.0, 7));

        let (mut name, mut made) = ("go".to_owned(), None::<Object>);
        assert!(plain.call::<_, bool>("Rename", (&mut name, &mut made))?);
        assert_eq!((&*name, made.unwrap().to::<Vec<i32>>()?), ("go!", vec![0; 3]));

        let mut point = vec3(1.0, 2.0, 3.0);
        assembly.find_type("Vec3")?.function::<(Ref<Vec3>, f32), ()>("Scale")?.call((&mut point, 2.0))?;
        assert_eq!(point, vec3(2.0, 4.0, 6.0));
    }
    Ok(())
}

#[test]
fn a_closure_writes_through_ref_and_out() -> Result<()> {
    everywhere(|_runtime, assembly| {
        let (natives, vector) = (assembly.find_type("Natives")?, assembly.find_type("Vec3")?);
        natives.method("Transform")?.bind(|matrix: Matrix, mut point: Ref<Vec3>| {
            point.x += 0.25;
            [[matrix[3][3]; 4]; 4]
        })?;
        assert_eq!(natives.call::<_, f32>("UseTransform", ())?, 6.25);

        natives.method("Find")?.bind(|key: String, mut found: Ref<Option<String>>| {
            *found = Some(key.to_uppercase());
            !key.is_empty()
        })?;
        assert_eq!(natives.call::<_, String>("UseFind", ("key",))?, "KEY");

        vector.method("Flip")?.bind(|mut this: Ref<Vec3>| *this = vec3(this.z, this.y, this.x))?;
        assert_eq!(vector.call::<_, Vec3>("Flipped", (vec3(1.0, 2.0, 3.0),))?, vec3(3.0, 2.0, 1.0));
        Ok(())
    })
}

#[test]
fn a_slice_is_a_span_and_is_not_copied() -> Result<()> {
    on_libraries(
        |config| config,
        |_runtime, assembly| {
            let spans = assembly.find_type("Spans")?;
            let mut bodies = vec![Body { velocity: vec3(2.0, 0.0, 0.0), ..Body::default() }; 100];
            let step = spans.function::<(&mut [Body], f32), ()>("Step")?;
            step.call((&mut bodies[1..], 0.5))?;
            step.call((&mut bodies[..0], 0.5))?;
            assert_eq!([0, 1, 99].map(|index| bodies[index].position.x), [0.0, 1.0, 1.0]);

            let numbers = vec![1, 2, 3];
            assert_eq!(spans.call::<_, i64>("Total", (&numbers,))?, 6);
            assert_eq!(
                spans.call::<_, isize>("Address", (&numbers[1..],))?,
                numbers[1..].as_ptr().addr().cast_signed()
            );
            assert_fails!(spans.function::<(Vec<Body>, f32), ()>("Step"), Error::Mismatch(_));
            assert_fails!(spans.function::<(&mut [Vec3], f32), ()>("Step"), Error::Mismatch(_));
            Ok(())
        },
    )
}

#[test]
fn a_closure_borrows_spans_unless_they_overlap() -> Result<()> {
    on_libraries(
        |config| config.stress(Stress::MoveAlways),
        |runtime, assembly| {
            let (spans, collector) = (assembly.find_type("Spans")?, runtime.find_type("System.GC")?);
            assert_fails!(spans.method("Copy")?.bind(|_: &mut [i32], _: &mut [i32]| ()), Error::Mismatch(_));
            spans.method("Copy")?.bind(move |to: &mut [i32], from: &[i32]| {
                collector.call::<_, ()>("Collect", ())?;
                to.copy_from_slice(from);
                Ok(())
            })?;
            let copy = spans.function::<(i32, i32, i32), Vec<i32>>("CopyWithin")?;
            assert_eq!(copy.call((0, 3, 3))?, [3, 4, 5, 3, 4, 5]);
            assert_eq!(copy.call((2, 2, 0))?, [0, 1, 2, 3, 4, 5]);
            assert_eq!(
                thrown(copy.call((0, 2, 3))).message(),
                "Two spans overlap, and the host may write to one."
            );
            Ok(())
        },
    )
}
