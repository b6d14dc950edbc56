//! Which method translates each opcode. Short forms have been replaced by their long ones.

mod arithmetic;
mod arrays;
mod boxes;
mod branches;
mod casts;
mod conversions;
mod exceptions;
mod fields;
mod objects;
mod statics;
mod tokens;
mod variables;

use crate::ir::{BinaryOp, CheckedOp, Cond, Ty, UnaryOp};
use crate::jit::Service;
use crate::jit::import::body::operands::Name::{Argument, Local};
use crate::jit::import::errors::invalid;
use crate::jit::import::importer::Importer;
use crate::loader::{Primitive, Result};
use crate::metadata::Token;
use crate::metadata::cil::{Instruction, OpCode, Operand};

impl Importer<'_> {
    pub fn import_instruction(&mut self, instruction: &Instruction) -> Result<()> {
        use OpCode::*;
        use Primitive::{I, I1, I2, I4, I8, U, U1, U2, U4, U8};
        let prefixes = &instruction.prefixes;
        let (opcode, operand, next) = (instruction.opcode, &instruction.operand, instruction.end);
        let (number, token) = match *operand {
            Operand::Var(index) => (index.into(), Token(0)),
            Operand::BranchTarget(offset) => (offset, Token(0)),
            Operand::String(token) => (0, token),
            _ => (0, operand.token().unwrap_or(Token(0))),
        };
        let (variable, target) = (number as u16, number);
        self.cursor.check_prefixes(prefixes)?;
        match opcode {
            Nop | Break => Ok(()),
            Dup => self.duplicate_top(),
            Pop => self.stack.pop().map(drop),
            Ldnull | LdcI4 | LdcI8 | LdcR4 | LdcR8 => self.constant(operand),
            Ldstr => self.load_string(token),
            Ldtoken => self.load_token(token),

            Ldarg => self.load_variable(Argument(variable)),
            Ldloc => self.load_variable(Local(variable)),
            Starg => self.store_variable(Argument(variable)),
            Stloc => self.store_variable(Local(variable)),
            Ldarga => self.variable_address(Argument(variable)),
            Ldloca => self.variable_address(Local(variable)),
            Arglist => self.argument_list(),

            Add => self.arithmetic(BinaryOp::Add),
            Sub => self.arithmetic(BinaryOp::Sub),
            Mul => self.arithmetic(BinaryOp::Mul),
            Div => self.divide(BinaryOp::Div),
            DivUn => self.divide(BinaryOp::DivU),
            Rem => self.divide(BinaryOp::Rem),
            RemUn => self.divide(BinaryOp::RemU),
            And => self.bitwise(BinaryOp::And),
            Or => self.bitwise(BinaryOp::Or),
            Xor => self.bitwise(BinaryOp::Xor),
            Shl => self.shift(BinaryOp::Shl),
            Shr => self.shift(BinaryOp::Shr),
            ShrUn => self.shift(BinaryOp::ShrU),
            Neg => self.unary(UnaryOp::Neg),
            Not => self.unary(UnaryOp::Not),
            AddOvf => self.checked(CheckedOp::Add),
            AddOvfUn => self.checked(CheckedOp::AddU),
            SubOvf => self.checked(CheckedOp::Sub),
            SubOvfUn => self.checked(CheckedOp::SubU),
            MulOvf => self.checked(CheckedOp::Mul),
            MulOvfUn => self.checked(CheckedOp::MulU),
            Ckfinite => self.check_finite(),

            ConvR4 => self.convert_to_float(Ty::F32),
            ConvR8 => self.convert_to_float(Ty::F64),
            ConvRUn => self.convert_unsigned_to_float(),
            ConvI1 => self.convert(I1),
            ConvU1 => self.convert(U1),
            ConvI2 => self.convert(I2),
            ConvU2 => self.convert(U2),
            ConvI4 => self.convert(I4),
            ConvU4 => self.convert(U4),
            ConvI8 => self.convert(I8),
            ConvU8 => self.convert(U8),
            ConvI => self.convert(I),
            ConvU => self.convert(U),
            ConvOvfI1 | ConvOvfI1Un => self.convert_checked(I1, opcode == ConvOvfI1),
            ConvOvfU1 | ConvOvfU1Un => self.convert_checked(U1, opcode == ConvOvfU1),
            ConvOvfI2 | ConvOvfI2Un => self.convert_checked(I2, opcode == ConvOvfI2),
            ConvOvfU2 | ConvOvfU2Un => self.convert_checked(U2, opcode == ConvOvfU2),
            ConvOvfI4 | ConvOvfI4Un => self.convert_checked(I4, opcode == ConvOvfI4),
            ConvOvfU4 | ConvOvfU4Un => self.convert_checked(U4, opcode == ConvOvfU4),
            ConvOvfI8 | ConvOvfI8Un => self.convert_checked(I8, opcode == ConvOvfI8),
            ConvOvfU8 | ConvOvfU8Un => self.convert_checked(U8, opcode == ConvOvfU8),
            ConvOvfI | ConvOvfIUn => self.convert_checked(I, opcode == ConvOvfI),
            ConvOvfU | ConvOvfUUn => self.convert_checked(U, opcode == ConvOvfU),

            Ceq => self.compare(Cond::Eq),
            Cgt => self.compare(Cond::Gt),
            CgtUn => self.compare(Cond::GtU),
            Clt => self.compare(Cond::Lt),
            CltUn => self.compare(Cond::LtU),
            Br => self.go_to(target),
            Brtrue => self.branch_on_zero(Cond::Ne, target, next),
            Brfalse => self.branch_on_zero(Cond::Eq, target, next),
            Beq => self.branch_if(Cond::Eq, target, next),
            BneUn => self.branch_if(Cond::Ne, target, next),
            Blt => self.branch_if(Cond::Lt, target, next),
            Ble => self.branch_if(Cond::Le, target, next),
            Bgt => self.branch_if(Cond::Gt, target, next),
            Bge => self.branch_if(Cond::Ge, target, next),
            BltUn => self.branch_if(Cond::LtU, target, next),
            BleUn => self.branch_if(Cond::LeU, target, next),
            BgtUn => self.branch_if(Cond::GtU, target, next),
            BgeUn => self.branch_if(Cond::GeU, target, next),
            Switch => self.switch(operand.branch_targets(), next),

            Call | Callvirt => self.call(token, opcode == Callvirt, prefixes),
            Calli => self.call_indirect(token, prefixes.tail),
            Jmp => self.jump_to_method(self.cursor.named_method(token)?),
            Ret => self.return_from_method(),
            Ldftn => self.load_function(self.cursor.named_method(token)?, prefixes),
            Ldvirtftn => self.load_virtual_function(self.cursor.named_method(token)?),

            Throw => self.throw(),
            Rethrow => self.rethrow(),
            Leave => self.leave(target),
            Endfinally => self.end_finally(),
            Endfilter => self.end_filter(),

            Ldfld => self.load_field(self.cursor.field(token)?, prefixes),
            Stfld => self.store_field(self.cursor.field(token)?, prefixes),
            Ldflda => self.field_address(self.cursor.field(token)?),
            Ldsfld => self.load_static(self.cursor.field(token)?, prefixes),
            Stsfld => self.store_static(self.cursor.field(token)?, prefixes),
            Ldsflda => self.static_address(self.cursor.field(token)?),

            Ldobj | LdindI1 | LdindU1 | LdindI2 | LdindU2 | LdindI4 | LdindU4 | LdindI8 | LdindI
            | LdindR4 | LdindR8 | LdindRef => {
                self.load_indirect(self.cursor.accessed_type(opcode, token)?, prefixes)
            }
            Stobj | StindI1 | StindI2 | StindI4 | StindI8 | StindI | StindR4 | StindR8 | StindRef => {
                self.store_indirect(self.cursor.accessed_type(opcode, token)?, prefixes)
            }
            Cpobj => self.copy_object(self.cursor.ty(token)?),
            Initobj => self.init_object(self.cursor.ty(token)?),
            Sizeof => self.size_of(self.cursor.ty(token)?),
            Cpblk => self.block_operation(Service::CopyBytes),
            Initblk => self.block_operation(Service::FillBytes),
            Localloc => self.allocate_on_stack(),

            Newarr => self.new_vector(self.cursor.ty(token)?),
            Ldlen => self.load_length(),
            Ldelema => self.element_address(self.cursor.ty(token)?, prefixes.readonly),
            Ldelem | LdelemI1 | LdelemU1 | LdelemI2 | LdelemU2 | LdelemI4 | LdelemU4 | LdelemI8 | LdelemI
            | LdelemR4 | LdelemR8 | LdelemRef => self.load_element(self.cursor.accessed_type(opcode, token)?),
            Stelem | StelemI1 | StelemI2 | StelemI4 | StelemI8 | StelemI | StelemR4 | StelemR8
            | StelemRef => self.store_element(self.cursor.accessed_type(opcode, token)?),

            Newobj => self.new_object(token),
            Isinst => self.is_instance(self.cursor.ty(token)?),
            Castclass => self.cast(self.cursor.ty(token)?),
            Box => self.box_instruction(token),
            Unbox => self.unbox_address(self.cursor.ty(token)?),
            UnboxAny => self.unbox_any(self.cursor.ty(token)?),
            Mkrefany => self.make_typed_reference(self.cursor.ty(token)?),
            Refanyval => self.typed_reference_value(self.cursor.ty(token)?),
            Refanytype => self.typed_reference_type(),

            _ => Err(invalid("it cannot stand alone")),
        }
    }
}
