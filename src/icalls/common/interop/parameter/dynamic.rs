//! Arguments whose form depends on the object that is passed: `AsAny`, and a class that may have been extended.

use std::sync::Arc;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::choice::{fields_of, parameter};
use super::protocol::{Argument, Parameter, Value};
use crate::icalls::common::interop::convert::choice::converter;
use crate::icalls::common::interop::convert::converter::Position;
use crate::icalls::common::interop::crossing::Crossing;
use crate::icalls::common::interop::directive::Directive;
use crate::icalls::common::interop::refusal::{Planned, Refusal, unsupported};
use crate::loader::{Type, known};
use crate::vm::{Fault, Object, Result};

pub struct Dynamic {
    /// The class in the signature, and its parameter. `AsAny` has none.
    declared: Option<(Type, Arc<dyn Parameter>)>,
    directive: Directive,
    /// The parameter for each other type that has been passed.
    others: Mutex<HashMap<Type, Arc<dyn Parameter>>>,
}

impl Dynamic {
    pub fn any(directive: Directive) -> Self {
        Self { declared: None, directive, others: Mutex::default() }
    }

    pub fn class(ty: Type, parameter: Box<dyn Parameter>, directive: Directive) -> Self {
        Self { declared: Some((ty, parameter.into())), ..Self::any(directive) }
    }

    fn plan(&self, ty: Type) -> Planned<Arc<dyn Parameter>> {
        if ty == ty.loader.basics().string {
            return Ok(Arc::new(Value(converter(ty, self.directive.without_form(), Position::Argument)?)));
        } else if known::StringBuilder.is(ty) {
            return Ok(parameter(ty, self.directive.without_form(), &[])?.into());
        } else if ty.array_element().is_some() {
            return Ok(parameter(ty, self.directive, &[])?.into());
        }
        match (fields_of(ty, self.directive), &self.declared) {
            // A subclass without a layout adds nothing that C could know of.
            (Err(Refusal::Unsupported(_)), Some((_, declared))) => Ok(declared.clone()),
            (planned, _) => Ok(planned?.into()),
        }
    }

    /// Runs one step with the parameter for the argument's object. Null stays null.
    fn with(
        &self,
        cx: &Crossing<'_>,
        argument: Argument,
        step: impl FnOnce(&dyn Parameter) -> Result<()>,
    ) -> Result<()> {
        let Some(ty) = argument.managed.get::<Option<Object>>().map(Object::ty) else { return Ok(()) };
        if let Some((class, declared)) = &self.declared
            && *class == ty
        {
            return step(&**declared);
        }
        let known = self.others.lock().get(&ty).cloned();
        let parameter = match known {
            Some(parameter) => parameter,
            None => {
                let planned = self.plan(ty).map_err(|refusal| refusal.thrown(cx, Fault::Argument))?;
                self.others.lock().entry(ty).or_insert(planned).clone()
            }
        };
        step(&*parameter)
    }
}

impl Parameter for Dynamic {
    fn prepare(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.with(cx, argument, |parameter| parameter.prepare(cx, argument))
    }

    fn copy_back(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.with(cx, argument, |parameter| parameter.copy_back(cx, argument))
    }

    fn release(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        if argument.native.target().is_none() {
            return Ok(());
        }
        self.with(cx, argument, |parameter| parameter.release(cx, argument))
    }

    fn callback_size(&self, ty: Type) -> Planned<usize> {
        match &self.declared {
            Some((_, declared)) => declared.callback_size(ty),
            None => unsupported(ty, "a callback cannot tell the type of an AsAny argument"),
        }
    }

    fn receive(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.declared.as_ref().map_or(Ok(()), |(_, declared)| declared.receive(cx, argument))
    }

    fn reply(&self, cx: &Crossing<'_>, argument: Argument) -> Result<()> {
        self.with(cx, argument, |parameter| parameter.reply(cx, argument))
    }
}
