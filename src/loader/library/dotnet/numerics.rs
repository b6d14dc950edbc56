//! `Vector2`, `Vector3`, `Vector4` and `Quaternion`, lane by lane.
//!
//! The library writes them on `Vector128<float>`, whose fallback loops over memory and takes seventy times as long as
//! plain floats. These bodies do the same operations in the same order, so the results have the same bits.

use crate::loader::library::assembler::Assembler;
use crate::loader::{Body, Field, Known, Member, MethodDef, Primitive, Result, Storage, Type, dotnet};
use crate::metadata::cil::OpCode::{self, *};

/// How one float is worked out.
#[derive(Clone)]
enum Formula {
    /// An argument that is a float, or else this field of it.
    Lane(u8, Option<Field>),
    Constant(f32),
    Instruction(OpCode, Vec<Formula>),
    /// A method of `MathF`.
    Function(&'static str, Vec<Formula>),
}

use Formula::{Constant, Function, Instruction, Lane};

fn binary(opcode: OpCode, left: &Formula, right: &Formula) -> Formula {
    Instruction(opcode, vec![left.clone(), right.clone()])
}

/// The number of floats in a float or in one of these types.
fn width(ty: Type) -> Option<usize> {
    match ty.def().filter(|def| def.assembly.is_core).map(|def| (def.name, def.namespace))? {
        ("Single", "System") => Some(1),
        ("Vector2", "System.Numerics") => Some(2),
        ("Vector3", "System.Numerics") => Some(3),
        ("Vector4" | "Quaternion", "System.Numerics") => Some(4),
        _ => None,
    }
}

/// Whether [`write()`] has a body for the method.
pub fn covers(method: &MethodDef) -> bool {
    let is_listed = match (method.owner.name, method.name) {
        ("Vector", name) => name.starts_with("AsVector") || name == "AsQuaternion",
        ("Quaternion", "op_Multiply" | "Concatenate" | "Conjugate" | "Create") => true,
        ("Vector3", "Cross") => true,
        ("Vector2" | "Vector3" | "Vector4", name) => matches!(
            name,
            "Abs"
                | "Clamp"
                | "Create"
                | "Dot"
                | "Lerp"
                | "Max"
                | "Min"
                | "MultiplyAddEstimate"
                | "SquareRoot"
                | "op_Addition"
                | "op_Division"
                | "op_Equality"
                | "op_Multiply"
                | "op_Subtraction"
                | "op_UnaryNegation"
        ),
        _ => false,
    };
    let takes_floats = || {
        method.signature().is_ok_and(|it| {
            let gives_floats = width(it.ret).is_some() || method.name == "op_Equality";
            gives_floats && it.params.iter().all(|&param| width(param).is_some())
        })
    };
    is_listed && method.owner.namespace == "System.Numerics" && method.is_static() && takes_floats()
}

fn fields(ty: Type) -> Result<Vec<Field>> {
    let defs = ty.def().filter(|_| ty.storage == Storage::Struct).map(|def| def.fields()).transpose()?;
    Ok(defs
        .unwrap_or_default()
        .iter()
        .filter(|def| !def.is_static())
        .map(|def| Field { owner: ty, def })
        .collect())
}

/// The formula for each float of the result.
fn formulas(method: &MethodDef, args: &[Vec<Formula>], count: usize) -> Vec<Formula> {
    // A float stands for a vector that has it in every lane.
    let at = |arg: usize, lane: usize| &args[arg][lane % args[arg].len()];
    let each = |formula: &dyn Fn(usize) -> Formula| (0..count).map(formula).collect();
    let call = |name, lane| Function(name, (0..args.len()).map(|arg| at(arg, lane).clone()).collect());
    let pairs = |opcode| (0..args[0].len()).map(move |lane| binary(opcode, at(0, lane), at(1, lane)));
    match method.name {
        "op_Multiply" if method.owner.name == "Quaternion" && args[1].len() > 1 => {
            rotation(&args[0], &args[1])
        }
        "Concatenate" => rotation(&args[1], &args[0]),
        "Conjugate" => each(&|lane| binary(Mul, at(0, lane), &Constant(if lane == 3 { 1.0 } else { -1.0 }))),
        "op_Addition" => each(&|lane| binary(Add, at(0, lane), at(1, lane))),
        "op_Subtraction" => each(&|lane| binary(Sub, at(0, lane), at(1, lane))),
        "op_Multiply" => each(&|lane| binary(Mul, at(0, lane), at(1, lane))),
        "op_Division" => each(&|lane| binary(Div, at(0, lane), at(1, lane))),
        "op_UnaryNegation" => each(&|lane| Instruction(Neg, vec![at(0, lane).clone()])),
        "op_Equality" => pairs(Ceq).reduce(|all, next| binary(And, &all, &next)).into_iter().collect(),
        "MultiplyAddEstimate" => {
            each(&|lane| binary(Add, &binary(Mul, at(0, lane), at(1, lane)), at(2, lane)))
        }
        "Lerp" => each(&|lane| {
            let rest = binary(Sub, &Constant(1.0), at(2, lane));
            binary(Add, &binary(Mul, at(0, lane), &rest), &binary(Mul, at(1, lane), at(2, lane)))
        }),
        "Abs" | "Max" | "Min" => each(&|lane| call(method.name, lane)),
        "SquareRoot" => each(&|lane| call("Sqrt", lane)),
        "Clamp" => each(&|lane| {
            Function(
                "Min",
                vec![Function("Max", vec![at(0, lane).clone(), at(1, lane).clone()]), at(2, lane).clone()],
            )
        }),
        "Dot" => {
            let terms: Vec<_> = pairs(Mul).chain(std::iter::repeat(Constant(0.0))).take(4).collect();
            vec![binary(Add, &binary(Add, &terms[0], &terms[1]), &binary(Add, &terms[2], &terms[3]))]
        }
        "Cross" => each(&|lane| {
            binary(
                Sub,
                &binary(Mul, at(0, lane + 1), at(1, lane + 2)),
                &binary(Mul, at(0, lane + 2), at(1, lane + 1)),
            )
        }),
        "Create" if args.len() == 1 => each(&|lane| at(0, lane).clone()),
        // The other forms of `Create`, and the conversions, keep the lanes in their order.
        _ => args.concat().into_iter().chain(std::iter::repeat(Constant(0.0))).take(count).collect(),
    }
}

/// The product of two quaternions.
fn rotation(left: &[Formula], right: &[Formula]) -> Vec<Formula> {
    /// For the `X`, `Y` and `Z` of the left, the sign of its term in each lane.
    const SIGNS: [[OpCode; 4]; 3] = [[Add, Sub, Add, Sub], [Add, Add, Sub, Sub], [Sub, Add, Add, Sub]];
    let lane = |lane: usize| {
        let mut sum = binary(Mul, &right[lane], &left[3]);
        for (part, signs) in SIGNS.iter().enumerate() {
            sum = binary(signs[lane], &sum, &binary(Mul, &right[lane ^ (3 - part)], &left[part]));
        }
        sum
    };
    (0..4).map(lane).collect()
}

fn emit(cil: &mut Assembler, math: Type, formula: &Formula) -> Result<()> {
    if let Instruction(_, operands) | Function(_, operands) = formula {
        for operand in operands {
            emit(cil, math, operand)?;
        }
    }
    match *formula {
        Lane(argument, None) => cil.with(LdargS, &[argument]),
        Lane(argument, Some(field)) => cil.with(LdargS, &[argument]).member(Ldfld, Member::Field(field)),
        Constant(value) => cil.with(LdcR4, &value.to_le_bytes()),
        Instruction(opcode, _) => cil.ops(&[opcode]),
        Function(name, ref operands) => cil.member(Call, Member::Method(math.method(name, operands.len())?)),
    };
    Ok(())
}

pub fn write(method: &MethodDef, body: &mut Body) -> Result<()> {
    let (signature, math) = (method.signature()?, dotnet::MathF.resolve(method.owner.loader())?);
    let mut args = Vec::new();
    for (index, &param) in (0..).zip(&signature.params) {
        args.push(match param.storage {
            Storage::Primitive(Primitive::R4) => vec![Lane(index, None)],
            _ => fields(param)?.into_iter().map(|field| Lane(index, Some(field))).collect(),
        });
    }
    let (results, mut cil) = (fields(signature.ret)?, Assembler::default());
    let formulas = formulas(method, &args, results.len());
    if results.is_empty() {
        emit(&mut cil, math, &formulas[0])?;
    } else {
        for (&field, formula) in results.iter().zip(&formulas) {
            emit(cil.with(LdlocaS, &[0]), math, formula)?;
            cil.member(Stfld, Member::Field(field));
        }
        cil.local(signature.ret).ops(&[Ldloc0]);
    }
    *body = cil.finish(method);
    Ok(())
}
