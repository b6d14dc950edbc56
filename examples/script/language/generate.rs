//! Typed expressions to method bodies.

use rgctx::emit::{AssemblySpec, Builder, ClassSpec, Local, MethodSpec, Operator};
use rgctx::{Method, Type};

use super::tree::{Expression, Node, Variable};
use super::{Result, Script, signature};

/// Where a variable's value is.
#[derive(Clone)]
enum Place {
    Argument(usize),
    Local(Local),
    /// In a field of `this`, which is of this class.
    Captured(Type),
}

/// What a lambda knows of the code around it.
pub struct Closure<'a> {
    class: Type,
    captures: &'a [Variable],
    /// What [`Node::Recur`] calls.
    function: Method,
}

pub struct Generator<'a> {
    script: &'a Script,
    code: Builder,
    result: Type,
    /// What [`Node::Recur`] calls.
    function: Method,
    /// Innermost last.
    places: Vec<(&'a str, Place)>,
}

impl<'a> Generator<'a> {
    /// Gives `method` its body, or a new one.
    pub fn generate(
        script: &'a Script,
        method: &Method,
        parameters: &'a [Variable],
        closure: Option<Closure<'a>>,
        body: &'a Expression,
    ) -> Result<()> {
        let (mut places, mut function, mut first_argument) = (Vec::new(), method.clone(), 0);
        if let Some(closure) = closure {
            places.extend(
                closure.captures.iter().map(|(name, _)| (&**name, Place::Captured(closure.class.clone()))),
            );
            (function, first_argument) = (closure.function, 1);
        }
        places.extend(
            parameters.iter().zip(first_argument..).map(|((name, _), at)| (&**name, Place::Argument(at))),
        );
        let mut this =
            Self { script, code: Builder::new(method)?, result: method.return_type()?, function, places };
        this.expression(body, true)?;
        Ok(this.code.finish()?)
    }

    /// Pushes the value or, in tail position, returns it.
    fn expression(&mut self, expression: &'a Expression, is_tail: bool) -> Result<()> {
        match &expression.node {
            Node::Constant(value) => _ = self.code.constant(value.clone())?,
            Node::Variable(name) => self.variable(name)?,
            Node::Convert(operand) => _ = self.values([&**operand])?.convert(&expression.ty)?,
            Node::Apply(operator, operands) => self.apply(*operator, operands)?,
            Node::If(parts) => self.choice(parts, is_tail)?,
            Node::Let(name, parts) => self.bind(name, parts, is_tail)?,
            Node::Lambda { parameters, captures, body } => {
                self.lambda(&expression.ty, parameters, captures, body)?
            }
            Node::Function(method) => _ = self.code.new_delegate(&expression.ty, method)?,
            Node::Call(method, operands) => self.call(method, operands, is_tail)?,
            Node::Recur(operands) => self.call(&self.function.clone(), operands, is_tail)?,
            Node::New(constructor, operands) => _ = self.values(operands)?.new_object(constructor)?,
        }
        if is_tail && self.code.is_reachable() {
            self.code.convert(&self.result)?.ret()?;
        }
        Ok(())
    }

    fn values(&mut self, expressions: impl IntoIterator<Item = &'a Expression>) -> Result<&mut Builder> {
        expressions.into_iter().try_for_each(|expression| self.expression(expression, false))?;
        Ok(&mut self.code)
    }

    fn variable(&mut self, name: &str) -> Result<()> {
        match self.places.iter().rfind(|&&(own, _)| own == name).ok_or("the variable has no place")? {
            (_, Place::Argument(index)) => self.code.load_argument(*index)?,
            (_, Place::Local(local)) => self.code.load_local(*local)?,
            (_, Place::Captured(class)) => self.code.load_argument(0)?.load_field(class, name)?,
        };
        Ok(())
    }

    fn apply(&mut self, operator: Operator, operands: &'a [Expression]) -> Result<()> {
        let (first, rest) = operands.split_at(1);
        self.values(first)?;
        if matches!(operator, Operator::Not | Operator::Negate) {
            self.code.apply(operator)?;
        }
        for operand in rest {
            self.values([operand])?.apply(operator)?;
        }
        Ok(())
    }

    fn choice(&mut self, [condition, then, otherwise]: &'a [Expression; 3], is_tail: bool) -> Result<()> {
        let (other_arm, end) = (self.code.new_label(), self.code.new_label());
        self.values([condition])?.branch_unless(other_arm)?;
        self.expression(then, is_tail)?;
        self.code.branch(end)?.place(other_arm)?;
        self.expression(otherwise, is_tail)?;
        if !is_tail {
            self.code.place(end)?;
        }
        Ok(())
    }

    fn bind(&mut self, name: &'a str, [value, body]: &'a [Expression; 2], is_tail: bool) -> Result<()> {
        let local = self.values([value])?.begin_scope()?.store_new_local()?;
        self.places.push((name, Place::Local(local)));
        self.expression(body, is_tail)?;
        self.places.pop();
        self.code.end_scope()?;
        Ok(())
    }

    fn call(&mut self, method: &Method, operands: &'a [Expression], is_tail: bool) -> Result<()> {
        let result = method.return_type()?;
        let is_on_value = !method.is_static()? && operands[0].ty.is_subtype_of(&self.script.value_type)?;
        self.values(operands)?;
        if is_tail && result == self.result && !is_on_value {
            self.code.tail_call(method)?;
        } else if result == self.script.void {
            self.code.call(method)?.null()?.convert(&self.script.object)?;
        } else {
            self.code.call(method)?;
        }
        Ok(())
    }

    /// A lambda is a class with a field for each variable that it captures, and a method.
    fn lambda(
        &mut self,
        ty: &Type,
        parameters: &[Variable],
        captures: &[Variable],
        body: &Expression,
    ) -> Result<()> {
        let spec = captures.iter().fold(ClassSpec::new("Lambda"), |spec, (name, ty)| spec.field(name, ty));
        let run = signature(MethodSpec::new_instance("Run"), parameters, &body.ty);
        let spec = AssemblySpec::new("Script").class(spec.method(MethodSpec::new_constructor()).method(run));
        let class = self.script.runtime.declare(&spec)?.find_type("Lambda")?;
        let (constructor, run) = (class.method(".ctor")?, class.method("Run")?);

        let mut code = Builder::new(&constructor)?;
        code.ret()?;
        code.finish()?;
        let closure = Closure { class: class.clone(), captures, function: self.function.clone() };
        Generator::generate(self.script, &run, parameters, Some(closure), body)?;

        self.code.new_object(&constructor)?;
        for (name, _) in captures {
            self.code.duplicate()?;
            self.variable(name)?;
            self.code.store_field(&class, name)?;
        }
        self.code.new_delegate(ty, &run)?;
        Ok(())
    }
}
