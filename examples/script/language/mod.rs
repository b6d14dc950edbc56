//! The language: forms are read, given types, and compiled to methods.
//!
//! Types come first because a method is declared, with its result, before its body is built.

mod check;
mod generate;
mod members;
mod reader;
mod tree;

use std::collections::HashMap;

use check::Checker;
use generate::Generator;
pub use reader::{Form, read};
use rgctx::emit::MethodSpec;
use rgctx::{Method, Runtime, Type};
use tree::{Expression, Node, Variable};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Script {
    runtime: Runtime,
    number: Type,
    boolean: Type,
    string: Type,
    object: Type,
    void: Type,
    value_type: Type,
    /// What `define` has made. Each is replaceable.
    functions: HashMap<String, Method>,
}

impl Script {
    pub fn new(runtime: &Runtime) -> Result<Self> {
        Ok(Self {
            runtime: runtime.clone(),
            number: runtime.type_of::<f64>()?,
            boolean: runtime.type_of::<bool>()?,
            string: runtime.type_of::<String>()?,
            object: runtime.find_type("System.Object")?,
            void: runtime.type_of::<()>()?,
            value_type: runtime.find_type("System.ValueType")?,
            functions: HashMap::new(),
        })
    }

    /// Runs each form, and returns the text of the last one's value.
    pub fn run(&mut self, source: &str) -> Result<String> {
        let mut value = None;
        for form in read(source)? {
            value = self.compile(&form)?.invoke(&[])?;
        }
        Ok(value.map_or(Ok("null".into()), |value| value.call("ToString", ()))?)
    }

    /// A method without parameters that gives the value of a top-level form. A definition takes effect at once.
    pub fn compile(&mut self, form: &Form) -> Result<Method> {
        let body = match form {
            Form::List(forms) if matches!(forms.first(), Some(Form::Symbol(head)) if head == "define") => {
                self.define(&forms[1..])?
            }
            _ => Checker::new(self, &[], None).check(form)?,
        };
        let method = self.runtime.declare_method(signature(MethodSpec::new_static("main"), &[], &body.ty))?;
        Generator::generate(self, &method, &[], None, &body)?;
        Ok(method)
    }

    /// `(define (name parameter...) body)`. Its value is the name.
    fn define(&mut self, forms: &[Form]) -> Result<Expression> {
        let [Form::List(head), body] = forms else { return Err("define takes a head and a body".into()) };
        let [Form::Symbol(name), parameters @ ..] = &head[..] else {
            return Err("a function needs a name".into());
        };
        let parameters = self.parameters(parameters)?;
        let check = |result: &Type| Checker::new(self, &parameters, Some((name, result))).check(body);
        let method = match self.functions.get(name) {
            Some(known) if known.parameter_types()? == types(&parameters) => known.clone(),
            Some(_) => return Err(format!("'{name}' must keep the types of its parameters").into()),
            None => {
                // Recursion needs the result's type in advance. Take the first guess that the body bears out.
                let guesses = [&self.number, &self.boolean, &self.string];
                let guess =
                    guesses.into_iter().find(|&guess| check(guess).is_ok_and(|body| body.ty == *guess));
                let result =
                    guess.map_or_else(|| check(&self.object).map(|body| body.ty), |ty| Ok(ty.clone()))?;
                let spec = signature(MethodSpec::new_static(name), &parameters, &result);
                self.runtime.declare_method(spec.replaceable())?
            }
        };
        Generator::generate(self, &method, &parameters, None, &check(&method.return_type()?)?)?;
        self.functions.insert(name.clone(), method);
        Ok(Node::Constant(name.as_str().into()).of(&self.string))
    }

    /// A parameter is `name`, which is a number, or `(name type)`.
    fn parameters(&self, forms: &[Form]) -> Result<Vec<Variable>> {
        let parameter = |form: &Form| match form {
            Form::Symbol(name) => Ok((name.clone(), self.number.clone())),
            Form::List(pair) => match &pair[..] {
                [Form::Symbol(name), ty] => Ok((name.clone(), self.named_type(ty)?)),
                _ => Err("a parameter is a name, or a name and a type".into()),
            },
            _ => Err("a parameter needs a name".into()),
        };
        forms.iter().map(parameter).collect()
    }

    /// A type is a name, or `(fn parameter... result)`.
    fn named_type(&self, form: &Form) -> Result<Type> {
        Ok(match form {
            Form::Symbol(name) => match name.as_str() {
                "number" => self.number.clone(),
                "bool" => self.boolean.clone(),
                "string" => self.string.clone(),
                "object" => self.object.clone(),
                _ => self.runtime.find_type(name)?,
            },
            Form::List(forms) if matches!(forms.first(), Some(Form::Symbol(head)) if head == "fn") => self
                .function_type(
                    &forms[1..].iter().map(|ty| self.named_type(ty)).collect::<Result<Vec<_>>>()?,
                )?,
            _ => return Err("a type is a name, or (fn parameter... result)".into()),
        })
    }

    /// The `Func` with these parameters and, last, this result.
    fn function_type(&self, types: &[Type]) -> Result<Type> {
        let generic = self.runtime.find_type(&format!("System.Func`{}", types.len()))?;
        Ok(generic.instantiate(&types.iter().collect::<Vec<_>>())?)
    }
}

fn types(variables: &[Variable]) -> Vec<Type> {
    variables.iter().map(|(_, ty)| ty.clone()).collect()
}

fn signature(spec: MethodSpec, parameters: &[Variable], result: &Type) -> MethodSpec {
    parameters.iter().fold(spec.returns(result), |spec, (name, ty)| spec.parameter(name, ty))
}
