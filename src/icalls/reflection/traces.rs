//! Stack traces, and the calls that ask who their caller is.

use super::objects::vector;
use super::{Reflect, Result};
use crate::icalls::{Class, bindings};
use crate::vm::{Array, Object, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Diagnostics.StackTrace" {
        "get_trace(Exception, int32, bool)" => trace,
    }
};

fn trace(thread: &Thread, exception: Object, skip: u32, _with_files: bool) -> Result<Array> {
    let class = thread.core_type("System.Diagnostics.StackFrame")?;
    vector(thread, class, thread.trace_of(exception).into_iter().skip(skip as usize), |frame| {
        let object = thread.new_object(class)?;
        object.set(thread, "methodBase", frame.method.reflect(thread)?)?;
        object.set(thread, "ilOffset", frame.offset)?;
        Ok(Some(object))
    })
}
