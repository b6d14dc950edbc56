//! Starting the library, and the program's command line, events and end.

use super::arguments::{OnStack, wide_text};
use super::loading::events;
use super::method_table;
use crate::icalls::binding::{Class, bindings};
use crate::icalls::common::interop::libraries;
use crate::icalls::common::pointer::Pointer;
use crate::icalls::common::processors;
use crate::icalls::common::program::{self, Program};
use crate::loader::dotnet;
use crate::vm::domain_events::{self, FirstChance, Listener};
use crate::vm::{Array, Object, Result, Thread};

pub const BINDINGS: &[Class] = bindings! {
    "System.Environment" {
        "GetCommandLineArgsNative()" => command_line,
        "get_ExitCode()" => |thread: &Thread| thread.vm.state::<Program>().exit_code(),
        "set_ExitCode(int32)" => |thread: &Thread, code: i32| thread.vm.state::<Program>().set_exit_code(code),
    }
    "System.Runtime.ExceptionServices.ExceptionHandling" {
        "IsHandledByGlobalHandler(Exception)" => |thread: &Thread, exception: Object| -> Result<bool> {
            Ok(is_handled_by_program(thread, exception)? || thread.vm.threads.hand_to_host(thread, exception))
        },
    }
    "QCall" {
        "Environment_Exit" => program::exit,
        "Environment_FailFast" => fail_fast,
        "Environment_GetProcessorCount" => |thread: &Thread| processors::processor_count(thread.vm),
    }
};

static LISTENER: Listener = Listener {
    notice: events::hear,
    process_exit: |thread| thread.call(thread.known(dotnet::AppContext::OnProcessExit)?, &[]),
    unhandled_exception: |thread, exception| {
        thread.call(thread.known(dotnet::AppContext::OnUnhandledException)?, &[&exception])
    },
    is_handled: is_handled_by_program,
    first_chance: Some(FirstChance {
        handlers: dotnet::AppContext::FirstChanceException,
        raise: |thread, handlers, exception| {
            let details =
                thread.construct(thread.known(dotnet::FirstChanceExceptionEventArgs::new)?, &[&exception])?;
            thread.call_delegate(handlers, &[&None::<Object>, &details])
        },
    }),
};

pub fn start(thread: &Thread) -> Result<()> {
    thread.load(method_table::check_layout(thread.vm))?;
    let wide = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<_>>();
    let properties = thread.vm.loader.installation.deployment.iter().flat_map(|it| &it.properties);
    let (names, values): (Vec<_>, Vec<_>) = properties.map(|(name, value)| (wide(name), wide(value))).unzip();
    let addresses =
        |texts: &[Vec<u16>]| texts.iter().map(|text| text.as_ptr().expose_provenance()).collect::<Vec<_>>();
    let lists = [addresses(&names), addresses(&values)];
    let [names, values] = lists.each_ref().map(|list| list.as_ptr().expose_provenance());
    thread
        .call::<()>(thread.known(dotnet::AppContext::Setup)?, &[&names, &values, &(lists[0].len() as i32)])?;
    libraries::consult(thread.vm, super::interop::libraries::of_import);
    domain_events::listen(thread.vm, &LISTENER);
    Ok(())
}

/// Asks the handler of `ExceptionHandling.SetUnhandledExceptionHandler`.
fn is_handled_by_program(thread: &Thread, exception: Object) -> Result<bool> {
    let handler = thread.vm.statics.field(thread, thread.known(dotnet::ExceptionHandling::s_handler)?)?;
    handler.boxed(thread)?.map_or(Ok(false), |handler| thread.call_delegate(handler, &[&exception]))
}

fn command_line(thread: &Thread) -> Result<Array<'_>> {
    let command = thread.vm.state::<Program>().command.lock().clone();
    let words = command.map_or_else(Vec::new, |(assembly, mut words)| {
        words.insert(
            0,
            assembly
                .given_path()
                .map_or_else(|| assembly.name.name.into(), |path| path.display().to_string()),
        );
        words
    });
    thread.vector_of(thread.vm.loader.basics().string, &words, |word| thread.new_string(word).map(Some))
}

fn fail_fast(thread: &Thread, _mark: usize, message: Option<Pointer>, cause: OnStack) -> Result<()> {
    let message = message.map(|text| thread.new_string(&wide_text(text))).transpose()?;
    program::fail_fast(thread, message, cause.get())
}
