//! Every instruction that takes its operands at run time, assembled by dynasm with placeholders for them.
//!
//! `eax` or `xmm0` stands for the register and `[eax]` for the register or memory operand. Both targets
//! encode these alike; long mode adds a prefix for wide operands and high registers.

/// An instruction without its operands.
#[derive(Clone, Copy)]
pub struct Form {
    /// Zero if there is none.
    pub(super) prefix: u8,
    /// Whether the opcode follows [`ESCAPE`].
    pub(super) escaped: bool,
    /// The byte after that which names a further table of opcodes, or zero.
    pub(super) table: u8,
    pub(super) opcode: u8,
    /// The bits of the ModRM byte that belong to the opcode.
    pub(super) extension: u8,
    /// The size of the immediate operand.
    pub(super) immediate: u8,
}

impl Form {
    /// The twin of an arithmetic instruction whose immediate is one byte. dynasm has no way to ask for `cmp`'s.
    const fn with_short_immediate(self) -> Self {
        const SIGN_EXTENDS: u8 = 0b10;
        Self { opcode: self.opcode | SIGN_EXTENDS, immediate: 1, ..self }
    }
}

pub(super) const ESCAPE: u8 = 0x0f;

/// Receives dynasm's output during constant evaluation.
pub(super) struct Template {
    pub bytes: [u8; 16],
    pub length: usize,
}

impl Template {
    pub const fn extend(&mut self, mut bytes: &[u8]) {
        while let [first, rest @ ..] = bytes {
            self.bytes[self.length] = *first;
            self.length += 1;
            bytes = rest;
        }
    }

    pub const fn push_i8(&mut self, value: i8) {
        self.extend(&value.to_le_bytes());
    }

    const fn push_i16(&mut self, value: i16) {
        self.extend(&value.to_le_bytes());
    }

    const fn push_i32(&mut self, value: i32) {
        self.extend(&value.to_le_bytes());
    }

    pub const fn form(&self) -> Form {
        let has_prefix = matches!(self.bytes[0], 0x66 | 0xf0 | 0xf2 | 0xf3);
        let escaped = self.bytes[has_prefix as usize] == ESCAPE;
        let has_table = escaped && matches!(self.bytes[has_prefix as usize + 1], 0x38 | 0x3a);
        let at = has_prefix as usize + escaped as usize + has_table as usize;
        Form {
            prefix: if has_prefix { self.bytes[0] } else { 0 },
            escaped,
            table: if has_table { self.bytes[at - 1] } else { 0 },
            opcode: self.bytes[at],
            extension: self.bytes[at + 1] & 0b111_000,
            immediate: self.length.saturating_sub(at + 2) as u8,
        }
    }
}

macro_rules! form {
    ($($instruction:tt)*) => {{
        let mut template = $crate::arch::x86::asm::forms::Template { bytes: [0; 16], length: 0 };
        dynasmrt::dynasm!(template; .arch x86; $($instruction)*);
        template.form()
    }};
}
pub(super) use form;

macro_rules! forms {
    ($($name:ident = ($($instruction:tt)*);)*) => {$(pub const $name: Form = form!($($instruction)*);)*};
}

forms! {
    LOAD = (mov eax, [eax]);
    LOAD_I8 = (movsx eax, BYTE [eax]);
    LOAD_U8 = (movzx eax, BYTE [eax]);
    LOAD_I16 = (movsx eax, WORD [eax]);
    LOAD_U16 = (movzx eax, WORD [eax]);
    STORE = (mov [eax], eax);
    STORE_8 = (mov [eax], al);
    STORE_16 = (mov [eax], ax);
    STORE_IMMEDIATE = (mov DWORD [eax], 0);
    STORE_IMMEDIATE_8 = (mov BYTE [eax], 0);
    STORE_IMMEDIATE_16 = (mov WORD [eax], 0);
    LEA = (lea eax, [eax]);
    PUSH = (push DWORD [eax]);
    CALL = (call DWORD [eax]);
    JUMP = (jmp DWORD [eax]);
    TEST = (test [eax], eax);
    TEST_IMMEDIATE = (test DWORD [eax], 0);
    COMPARE_BYTE = (cmp BYTE [eax], 0);
    SET_IF = (seto BYTE [eax]);
    MOVE_IF = (cmovo eax, [eax]);
    NEG = (neg DWORD [eax]);
    NOT = (not DWORD [eax]);
    IMUL = (imul eax, [eax]);
    IMUL_IMMEDIATE = (imul eax, [eax], DWORD 0);
    IMUL_IMMEDIATE_8 = (imul eax, [eax], BYTE 0);
    WIDE_MUL = (mul DWORD [eax]);
    WIDE_IMUL = (imul DWORD [eax]);
    DIV = (div DWORD [eax]);
    IDIV = (idiv DWORD [eax]);
    EXCHANGE = (xchg [eax], eax);
    EXCHANGE_ADD = (lock xadd [eax], eax);
    COMPARE_EXCHANGE = (lock cmpxchg [eax], eax);
    FENCE = (lock or BYTE [eax], 0);
    MOVE_VECTOR = (movaps xmm0, [eax]);
    LOAD_VECTOR = (movups xmm0, [eax]);
    STORE_VECTOR = (movups [eax], xmm0);
    TO_VECTOR = (movd xmm0, [eax]);
    FROM_VECTOR = (movd [eax], xmm0);
    AND_VECTOR = (andps xmm0, [eax]);
    XOR_VECTOR = (xorps xmm0, [eax]);
    EQUAL_VECTOR = (pcmpeqd xmm0, [eax]);
    POP_COUNT = (popcnt eax, [eax]);
    LOWEST_BIT = (bsf eax, [eax]);
    HIGHEST_BIT = (bsr eax, [eax]);
}

/// `movsxd`, which 32-bit x86 lacks. There its opcode is that of `arpl`.
pub const LOAD_I32: Form = form!(arpl[eax], ax);

/// The forms of a two-operand integer instruction.
pub struct Alu {
    pub(super) to_register: Form,
    pub(super) to_memory: Form,
    pub(super) immediate: Form,
    pub(super) immediate_8: Form,
}

macro_rules! alu {
    ($($name:ident = $mnemonic:ident;)*) => {$(
        pub const $name: &Alu = &Alu {
            to_register: form!($mnemonic eax, [eax]),
            to_memory: form!($mnemonic [eax], eax),
            immediate: form!($mnemonic DWORD [eax], DWORD 0),
            immediate_8: form!($mnemonic DWORD [eax], DWORD 0).with_short_immediate(),
        };
    )*};
}

alu! { ADD = add; SUB = sub; AND = and; OR = or; XOR = xor; CMP = cmp; }
#[cfg(target_arch = "x86")]
alu! { ADC = adc; SBB = sbb; }

/// The forms of a shift.
pub struct Shift {
    pub by_cl: Form,
    pub by_immediate: Form,
}

macro_rules! shifts {
    ($($name:ident = $mnemonic:ident;)*) => {$(
        pub const $name: &Shift =
            &Shift { by_cl: form!($mnemonic DWORD [eax], cl), by_immediate: form!($mnemonic DWORD [eax], 2) };
    )*};
}

shifts! { SHL = shl; SHR = shr; SAR = sar; ROL = rol; }

/// The scalar instructions for one size of float.
pub struct Scalar {
    pub load: Form,
    pub store: Form,
    pub add: Form,
    pub sub: Form,
    pub mul: Form,
    pub div: Form,
    pub sqrt: Form,
    pub round: Form,
    pub compare: Form,
    pub from_integer: Form,
    pub to_integer: Form,
    /// To the other size.
    pub resize: Form,
    pub shift_left: Form,
    pub shift_right: Form,
}

pub const SINGLE: &Scalar = &Scalar {
    load: form!(movss xmm0, [eax]),
    store: form!(movss[eax], xmm0),
    add: form!(addss xmm0, [eax]),
    sub: form!(subss xmm0, [eax]),
    mul: form!(mulss xmm0, [eax]),
    div: form!(divss xmm0, [eax]),
    sqrt: form!(sqrtss xmm0, [eax]),
    round: form!(roundss xmm0, [eax], 0),
    compare: form!(ucomiss xmm0, [eax]),
    from_integer: form!(cvtsi2ss xmm0, eax),
    to_integer: form!(cvttss2si eax, xmm0),
    resize: form!(cvtss2sd xmm0, xmm0),
    shift_left: form!(pslld xmm0, 0),
    shift_right: form!(psrld xmm0, 0),
};

pub const DOUBLE: &Scalar = &Scalar {
    load: form!(movsd xmm0, [eax]),
    store: form!(movsd[eax], xmm0),
    add: form!(addsd xmm0, [eax]),
    sub: form!(subsd xmm0, [eax]),
    mul: form!(mulsd xmm0, [eax]),
    div: form!(divsd xmm0, [eax]),
    sqrt: form!(sqrtsd xmm0, [eax]),
    round: form!(roundsd xmm0, [eax], 0),
    compare: form!(ucomisd xmm0, [eax]),
    from_integer: form!(cvtsi2sd xmm0, eax),
    to_integer: form!(cvttsd2si eax, xmm0),
    resize: form!(cvtsd2ss xmm0, xmm0),
    shift_left: form!(psllq xmm0, 0),
    shift_right: form!(psrlq xmm0, 0),
};

/// The instructions for floats as large as `ty`.
pub fn scalar(ty: crate::ir::Ty) -> &'static Scalar {
    if ty.size() == 8 { DOUBLE } else { SINGLE }
}
