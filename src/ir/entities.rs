//! The numbers that name things in a function, each with its own type and its prefix in printed IR.

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    )*};
}

entities! {
    /// An instruction, and its result if it has one.
    Value = "v";
    /// A basic block.
    BlockId = "block";
    /// A piece of the frame.
    FrameSlotId = "frame";
    /// A place in the source, with its inlining and its protected regions. Only the producer of the IR knows
    /// what it means; the back end maps each return address to one.
    Site = "site";
    /// A question to the generic context. Equal keys have equal answers in one context.
    LookupKey = "key";
}

impl Site {
    /// The prologue, which is outside every protected region.
    pub const PROLOGUE: Site = Site(0);
}

impl BlockId {
    /// Where a call enters. It has no predecessors.
    pub const ENTRY: BlockId = BlockId(0);
}
