//! Just enough of a runtime to run compiled functions.
//!
//! Its helpers note their calls and overwrite every register that they may. As in the IR's evaluator, a trap at
//! site `n` goes to handler `n - 1`, and a filter that accepts hands over to the next handler.

use std::cell::{Cell, RefCell};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{self, Arena, Entry, Helpers, Outcome, ThreadState, TierCell, Trap, thread};
use crate::arch::target::tests::scrambler;
use crate::arch::{Compiled, NativeFrame, Options, Trampolines, compile};
use crate::ir::{
    Address, Alias, Builder, Callee, Function, HandlerKind, Mem, Signature, Site, Terminator, Ty, Value,
    verify,
};
use crate::jit::code_heap::CodeHeap;

/// Both settings of the register allocator.
pub const MODES: [Options; 2] =
    [Options { few_registers: false, pads_loops: true }, Options { few_registers: true, pads_loops: false }];

/// An installed function.
pub struct Method {
    pub entry: &'static Entry,
    pub compiled: Compiled,
    pub signature: Signature,
    kinds: Vec<HandlerKind>,
    keeps_context: bool,
}

impl Method {
    pub fn code(&self) -> usize {
        self.entry.code.load(Relaxed)
    }

    pub fn address(&self) -> usize {
        std::ptr::from_ref(self.entry) as usize
    }
}

/// A call of a helper.
#[derive(Debug)]
pub struct Event {
    pub helper: &'static str,
    pub args: Vec<usize>,
    /// The site and the kept context of each frame of the activation, innermost first.
    pub frames: Vec<(Site, Option<usize>)>,
    /// The words that a collector would see, up to the boundary.
    pub stack: Vec<usize>,
}

#[repr(C)]
pub struct Machine {
    pub thread: ThreadState,
    pub trampolines: Trampolines,
    pub events: RefCell<Vec<Event>>,
    /// What the helpers return.
    pub answer: Cell<usize>,
    /// The lowest stack pointer that the poll helper accepts.
    stack_end: Cell<usize>,
    pub cards: Box<[Cell<u8>]>,
    options: Options,
    escaped: Cell<Option<Trap>>,
    methods: RefCell<Vec<&'static Method>>,
    scramble: extern "C" fn(),
    arena: &'static Arena,
    heap: CodeHeap,
}

macro_rules! helpers {
    ($($name:ident($count:literal)),*) => {
        Helpers {$($name: {
            unsafe extern "C" fn helper(thread: *const ThreadState, cells: *mut abi::Cell) -> Outcome {
                // SAFETY: the thread is the first field of a machine, and the trampolines pass two cells.
                let (machine, cells) = unsafe { (&*thread.cast::<Machine>(), &mut *cells.cast()) };
                machine.help(stringify!($name), $count, cells)
            }
            helper
        }),*}
    };
}

impl Machine {
    pub fn new(options: Options) -> Self {
        let helpers = helpers!(
            prepare(2),
            fill_slot(2),
            init_class(1),
            resolve_dispatch(2),
            is_subtype(2),
            allocate(2),
            poll(1),
            trap(1),
            fail_cast(2),
            return_from_c(1)
        );
        let heap = CodeHeap::new().unwrap();
        // SAFETY: the code changes only registers that a C function may.
        let scramble =
            unsafe { std::mem::transmute::<usize, extern "C" fn()>(heap.install(&scrambler()).unwrap()) };
        let cards: Box<[_]> = vec![Cell::new(0); thread::CARD_MASK + 1].into();
        Self {
            thread: ThreadState {
                cards: AtomicUsize::new(cards.as_ptr() as usize),
                ..ThreadState::default()
            },
            trampolines: Trampolines::new(&helpers, |code| heap.install(code)).unwrap(),
            events: RefCell::default(),
            answer: Cell::new(0),
            stack_end: Cell::new(0),
            cards,
            options,
            escaped: Cell::new(None),
            methods: RefCell::default(),
            scramble,
            arena: Arena::leaked(),
            heap,
        }
    }

    pub fn entry(&self, code: usize, target: usize) -> &'static Entry {
        #[repr(C)]
        struct WithTier(Entry, TierCell);
        &self
            .arena
            .alloc(WithTier(Entry { code: code.into(), target, ..Entry::default() }, TierCell::default()))
            .0
    }

    pub fn install_code(&self, code: &[u8]) -> usize {
        self.heap.install(code).unwrap()
    }

    pub fn install(&self, function: Function) -> &'static Method {
        verify(&function).unwrap();
        let (signature, keeps_context) = (function.signature.clone(), function.kept_context.is_some());
        let kinds = function.handlers.iter().map(|handler| handler.kind).collect();
        let compiled = compile(function, &self.trampolines, self.options).unwrap();
        assert!(compiled.sites.is_sorted_by(|a, b| a.0 < b.0));
        let start = self
            .heap
            .install_with(&compiled.code, compiled.alignment, |copy, start| compiled.link(copy, start));
        let entry = self.entry(start.unwrap(), 0);
        let method = self.arena.alloc(Method { entry, compiled, signature, kinds, keeps_context });
        self.methods.borrow_mut().push(method);
        method
    }

    /// Installs a function and calls it.
    pub fn run(&self, function: Function, args: &[u64]) -> Result<Vec<u64>, Trap> {
        self.call(self.install(function), args)
    }

    pub fn call(&self, method: &Method, args: &[u64]) -> Result<Vec<u64>, Trap> {
        self.call_as(Callee::Entry, method.address(), &method.signature, args)
    }

    /// Calls an entry or code with the bits of its arguments, and gives the bits of its results.
    pub fn call_as(
        &self,
        callee: fn(Value) -> Callee,
        address: usize,
        signature: &Signature,
        args: &[u64],
    ) -> Result<Vec<u64>, Trap> {
        assert_eq!(args.len(), signature.params.len());
        let mut b = Builder::new(Signature { params: [Ty::WORD; 2][..].into(), ..Signature::default() });
        let [from, to] = [0, 1].map(|index| Address::at(b.param(index), 0));
        let load = |(&ty, index)| b.load(Mem::of(ty), from.plus(8 * index), Alias::Any);
        let values: Vec<_> = signature.params.iter().zip(0..).map(load).collect();
        let callee = callee(b.word(address));
        for (result, index) in b.call(callee, &values, &signature.results).into_iter().zip(0..) {
            b.store(Mem::of(b.ty(result)), to.plus(8 * index), result, Alias::Any);
        }
        b.terminate(Terminator::Return([][..].into()));
        let (caller, mut results) = (self.install(b.function), vec![0; signature.results.len()]);
        let (from, to) = (args.as_ptr() as usize, results.as_mut_ptr() as usize);
        // SAFETY: the caller reads the arguments and writes the results; each test vouches for its callee.
        let returned = unsafe { self.trampolines.enter(&self.thread, caller.entry, from, to) };
        if returned { Ok(results) } else { Err(self.escaped.take().unwrap()) }
    }

    /// Lets code use this many bytes of stack below the caller's frame.
    pub fn limit_stack(&self, bytes: usize) {
        let end = crate::arch::with_spilled_registers(|sp| sp) - bytes;
        self.stack_end.set(end);
        self.thread.stack_limit.store(end, Relaxed);
    }

    /// The name and the arguments of each helper that was called since the last time.
    pub fn take_calls(&self) -> Vec<(&'static str, Vec<usize>)> {
        self.events.take().into_iter().map(|event| (event.helper, event.args)).collect()
    }

    fn frames(&self) -> Vec<(NativeFrame, &'static Method, Site)> {
        let mut link = self.thread.exit_frame.load(Relaxed);
        let next = || {
            // SAFETY: a helper is running, and the walk stops at the boundary.
            let frame = unsafe { NativeFrame::above(link) };
            link = frame.fp;
            (frame.fp < self.thread.boundary.load(Relaxed)).then_some(frame)
        };
        let describe = |frame: NativeFrame| {
            let methods = self.methods.borrow();
            let offset = |method: &Method| frame.pc.wrapping_sub(method.code());
            let method = *methods.iter().rfind(|method| offset(method) < method.compiled.code.len()).unwrap();
            let site = method.compiled.sites.iter().find(|site| site.0 as usize == offset(method)).unwrap();
            (frame, method, site.1)
        };
        std::iter::from_fn(next).map(describe).collect()
    }

    fn help(&self, helper: &'static str, count: usize, cells: &mut [abi::Cell; 2]) -> Outcome {
        let args: Vec<_> = cells[..count].iter().map(|&cell| cell as usize).collect();
        let context = |(frame, method, site): (NativeFrame, &Method, Site)| {
            // SAFETY: the frame is live, and its function keeps a context.
            (site, method.keeps_context.then(|| unsafe { frame.kept_context() }))
        };
        let frames = self.frames().into_iter().map(context).collect();
        let stack = crate::arch::with_spilled_registers(|sp| {
            let words = (sp..self.thread.boundary.load(Relaxed)).step_by(abi::WORD).take(1024);
            // SAFETY: this is the thread's own stack.
            words.map(|word| unsafe { (word as *const usize).read_volatile() }).collect()
        });
        let outcome = match helper {
            "trap" => self.throw(Trap::ALL[args[0]]),
            "fail_cast" => self.throw(Trap::InvalidCast),
            "poll" if args[0] <= self.stack_end.get() => self.throw(Trap::StackOverflow),
            _ => Outcome::Return,
        };
        self.events.borrow_mut().push(Event { helper, args, frames, stack });
        cells[0] = self.answer.get() as abi::Cell;
        (self.scramble)();
        outcome
    }

    fn throw(&self, trap: Trap) -> Outcome {
        let handler = self.frames().into_iter().find_map(|(frame, method, site)| {
            let mut index = site.index().checked_sub(1)?;
            let code = |index: usize| method.code() + method.compiled.handlers[index] as usize;
            if *method.kinds.get(index)? == HandlerKind::Filter {
                // SAFETY: the filter belongs to the function of that live frame.
                let verdict = unsafe { self.trampolines.enter_filter(&self.thread, code(index), frame.fp) };
                verdict.filter(|&verdict| verdict != 0)?;
                index += 1;
            }
            Some(NativeFrame { pc: code(index), ..frame })
        });
        let escape =
            NativeFrame { pc: self.trampolines.escape, sp: self.thread.boundary.load(Relaxed), fp: 0 };
        let NativeFrame { pc, sp, fp } = handler.unwrap_or(escape);
        self.escaped.set(Some(trap));
        self.thread.resume.pc.store(pc, Relaxed);
        self.thread.resume.sp.store(sp, Relaxed);
        self.thread.resume.fp.store(fp, Relaxed);
        Outcome::Jump
    }
}
