//! The operations of the IR.

use smallvec::SmallVec;

use super::{BlockId, FrameSlotId, Lane, LookupKey, Mem, Site, Symbol, Ty, Value, VectorOp};
use crate::abi::Trap;

/// A short list of operands.
pub type Values = SmallVec<[Value; 4]>;

/// What a failed check raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    Trap(Trap),
    /// [`Trap::InvalidCast`], with the vtables that its message names.
    Cast {
        class: Value,
        target: Value,
    },
}

impl Failure {
    pub fn trap(self) -> Trap {
        match self {
            Self::Trap(trap) => trap,
            Self::Cast { .. } => Trap::InvalidCast,
        }
    }
}

impl From<Trap> for Failure {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Value(Value),
    Slot(FrameSlotId),
}

/// `base + index * scale + offset`. The index is a word, and the scale is 1, 2, 4 or 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<(Value, u8)>,
    pub offset: i32,
}

impl Address {
    /// The slot that it is in, if its base is one.
    pub fn frame_slot(&self) -> Option<FrameSlotId> {
        match self.base {
            Base::Slot(slot) => Some(slot),
            Base::Value(_) => None,
        }
    }

    pub fn at(pointer: Value, offset: i32) -> Self {
        Self { base: Base::Value(pointer), index: None, offset }
    }

    pub fn slot(slot: FrameSlotId) -> Self {
        Self { base: Base::Slot(slot), index: None, offset: 0 }
    }

    pub fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }
}

/// What an access may overlap. Two different classes do not overlap, unless one is `Any` or `Volatile`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    /// Anything, a frame slot whose address was taken included.
    Any,
    /// A field of an object, whose start is the base of the address. It overlaps only those accesses of this
    /// class that cover the same offset.
    Field,
    /// An element of an array of values, or part of one.
    Element,
    /// An element of an array of references.
    ReferenceElement,
    /// A static field.
    Static,
    /// Memory that never changes once its address is known: a vtable pointer, a length.
    Immutable,
    /// As `Any`, and neither removed nor reordered with other accesses. Atomic if naturally aligned,
    /// even if wider than a word.
    Volatile,
}

/// A comparison. On floats an unsigned condition, and `Ne`, also hold when an operand is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LtU,
    LeU,
    GtU,
    GeU,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    /// Integers only.
    Not,
    /// Floats only.
    Abs,
    /// Floats only.
    Sqrt,
    /// Floats only. This and the rest are extensions, which a target may lack.
    Round(Rounding),
    /// Counts of an integer's bits. Zero has as many zeros as it has bits.
    PopCount,
    LeadingZeros,
    TrailingZeros,
    ByteSwap,
}

/// To which whole number a float goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// Or to the even one of two.
    Nearest,
    Down,
    Up,
    TowardsZero,
}

/// Floats have `Add`, `Sub`, `Mul` and `Div`. An integer division must come after checks that exclude a zero
/// divisor and overflow. A shift takes an `I32` count, modulo the width of its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    DivU,
    Rem,
    RemU,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrU,
    /// To the left.
    Rotate,
    /// The upper half of the product of two unsigned integers of at most a word.
    MulHigh,
}

/// Integer arithmetic that raises [`Trap::Overflow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckedOp {
    Add,
    AddU,
    Sub,
    SubU,
    Mul,
    MulU,
}

/// A change of type or width. The instruction's type is that of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// `I32` to `I32`, as a store and a load of this narrow kind would.
    Narrow(Mem),
    /// `I32` to `I64`.
    SignExtend,
    /// `I32` to `I64`.
    ZeroExtend,
    /// `I64` to `I32`.
    Truncate,
    /// From a signed integer.
    IntToFloat,
    /// To a signed integer, towards zero. NaN and values out of range give the lowest integer.
    FloatToInt,
    /// `F32` to `F64` or back.
    FloatResize,
    /// Between an integer and a float of the same size.
    Bitcast,
}

/// A sequentially consistent update of an `I32`, an `I64` or a `Ref`. The result is the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Exchange,
    CompareExchange { expected: Value },
}

/// An operation on 64-bit integers that are each two `I32` operands or results, the low half first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PairOp {
    Add,
    Sub,
    CheckedAdd,
    CheckedAddU,
    CheckedSub,
    CheckedSubU,
    /// The whole product of two unsigned `I32` values.
    Product,
    /// A shift takes a pair and a count.
    Shl,
    Shr,
    ShrU,
    /// A comparison gives one `I32`.
    Less,
    LessU,
    /// The `F64` with the bits of a pair.
    Join,
    /// The pair with the bits of an `F64`.
    Halves,
    /// An atomic update takes a pointer, the operand, and any expected value.
    AtomicAdd,
    AtomicExchange,
    AtomicCompareExchange,
}

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Managed code, through this [`Entry`](crate::abi::Entry), which becomes its hidden argument.
    Entry(Value),
    /// Managed code at this address, which needs no hidden argument: a function pointer.
    Code(Value),
    /// The same, with a known address. It is never the callee of a tail call.
    Fixed(Symbol),
    /// The same, for the start of this function.
    Itself,
    /// The [`HelperFn`](crate::abi::HelperFn) at this address. It has at most one result.
    Helper(Symbol),
    /// The function of C at this address, during which a collection may run. It has at most one result, and the
    /// target [passes](crate::arch::passes_to_c) its arguments.
    C(Value),
}

/// A call. It may throw, collect, and read or write any memory but frame slots whose address is not taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Callee,
    pub args: Values,
    pub results: SmallVec<[Ty; 4]>,
}

/// A read of the [generic context](crate::abi::table). The result is a word, and never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    pub context: Value,
    pub key: LookupKey,
    pub purity: Purity,
    /// The key's slot. It is assigned after optimisation, so that a dead lookup takes none.
    pub slot: u32,
    /// It is assigned with `slot`.
    pub form: LookupForm,
}

/// What a program can see of the filling of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purity {
    /// Nothing, so the lookup may be deleted or run early.
    Pure,
    /// A throw, if what the key names cannot be loaded. The lookup may be deleted, and moves as a check does.
    Fallible,
    /// A static constructor or a throw. The lookup gives way only to an equal one that dominates it.
    Impure,
}

/// How the machine code of a lookup gets at its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LookupForm {
    /// Inline, after a look at the table's length.
    Checked,
    /// Inline, for a slot that every table has.
    Unchecked,
    /// By a call, which takes a third of the room.
    Compact,
}

/// What an instruction does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// An integer, sign-extended, or the bits of a float. A vector has it in both halves. It is never an
    /// address. Like every value it must dominate its uses.
    Const(i64),
    /// An address that is known at compile time, as a word.
    Symbol(Symbol),
    /// An incoming argument. These and `Hidden` come first in the entry block.
    Param(u32),
    /// The incoming hidden argument: the address of the entry that was called.
    Hidden,
    /// The address of the current [`ThreadState`](crate::abi::ThreadState).
    Thread,
    /// The value that came from each predecessor. A predecessor is listed once, however many edges it has.
    Phi(SmallVec<[(BlockId, Value); 2]>),

    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Checked(CheckedOp, Value, Value),
    Convert(Conversion, Value),
    /// 1 if the condition holds, else 0, as an `I32`.
    Compare(Cond, Value, Value),
    /// The first of the choices if the condition holds, else the second. All are integers of at most a word.
    Select(Cond, Value, Value, [Value; 2]),
    Vector(VectorOp, Lane, SmallVec<[Value; 2]>),
    /// Fails if the condition holds.
    Check(Cond, Value, Value, Failure),

    /// A memory access is valid only where it stands: after the checks and branches that lead to it.
    Load(Mem, Address, Alias),
    Store(Mem, Address, Value, Alias),
    /// The address itself, which is never zero.
    AddressOf(Address),
    /// Copies bytes, with no barrier and without tearing aligned words. The ranges are equal or disjoint.
    Copy {
        to: Address,
        from: Address,
        size: u32,
    },
    /// Clears bytes, without tearing aligned words.
    Zero {
        to: Address,
        size: u32,
    },
    Atomic {
        op: AtomicOp,
        mem: Mem,
        pointer: Value,
        operand: Value,
    },
    /// A full memory barrier.
    Fence,
    /// A word's count of zeroed bytes on the stack, until the function returns. Raises
    /// [`Trap::StackOverflow`] if they do not fit.
    StackAlloc(Value),

    /// Has no result of its own: a `Result` for each one that is used follows it at once.
    Call(Box<Call>),
    /// The result with this index of a call.
    Result(Value, u8),
    /// Like a call, it is followed by its results. Only [`split`](super::lower::split) makes these.
    Pair(PairOp, Values),

    Lookup(Lookup),
    /// Runs the static constructor of the class with this vtable, unless it has run.
    InitClass(Value),
    /// A zeroed object with this vtable and this aligned size. The class has no finaliser.
    New {
        vtable: Value,
        size: u32,
    },
    /// A zeroed vector or string, which has `base_size` bytes if it is empty. The length is an `I32` that is not negative.
    NewArray {
        vtable: Value,
        length: Value,
        base_size: i32,
        element_size: u32,
    },
    /// The [subtype test](crate::abi::vtable), as an `I32`. `offset` is the target's cast offset, as a word.
    /// It is pure, and does not throw.
    IsSubtype {
        vtable: Value,
        target: Value,
        offset: Value,
    },
    /// The entry that a [dispatch table](crate::abi::dispatch) has for a selector. Equal operands give
    /// interchangeable results, but a miss may throw.
    Dispatch {
        vtable: Value,
        selector: Value,
    },
    /// A safepoint.
    Poll,
    /// Keeps a reference visible to the collector up to here.
    KeepAlive(Value),
    /// Adds one to the `I32` at this address, which no other instruction reads. Racing threads may lose a count.
    Count(Value),
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    /// Control never gets here: the block ends in a call that throws.
    #[default]
    Unreachable,
    Jump(BlockId),
    Branch {
        cond: Cond,
        left: Value,
        right: Value,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Goes to `targets[index]`, or to `default` if the `I32` index is out of range.
    Switch {
        index: Value,
        targets: Box<[BlockId]>,
        default: BlockId,
    },
    Return(Values),
    /// Returns what a call of managed code returns, giving up this frame first unless an argument
    /// points into it, or into `StackAlloc` memory. The callee must not reach the frame in any other way.
    TailCall(Box<Call>, Site),
    /// Leaves a filter with an `I32` verdict.
    EndFilter(Value),
}
