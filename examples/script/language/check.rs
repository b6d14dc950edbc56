//! Forms to typed expressions. Nothing is declared here, so a form can be checked more than once.

use rgctx::Type;
use rgctx::emit::Operator;

use super::tree::{Expression, Node, Variable};
use super::{Form, Result, Script, types};

pub struct Checker<'a> {
    pub script: &'a Script,
    /// Innermost last.
    variables: Vec<Variable>,
    /// The positions of the variables that have been used, each time.
    uses: Vec<usize>,
    /// The function that is being defined: its name, its parameters and its result.
    own: Option<(&'a str, Vec<Type>, &'a Type)>,
}

fn arithmetic(name: &str) -> Option<Operator> {
    use Operator::*;
    let all = [("+", Add), ("-", Subtract), ("*", Multiply), ("/", Divide), ("%", Remainder)];
    all.into_iter().find_map(|(own, operator)| (own == name).then_some(operator))
}

fn comparison(name: &str) -> Option<Operator> {
    use Operator::*;
    let all = [("=", Equal), ("<", Less), ("<=", LessOrEqual), (">", Greater), (">=", GreaterOrEqual)];
    all.into_iter().find_map(|(own, operator)| (own == name).then_some(operator))
}

impl<'a> Checker<'a> {
    pub fn new(script: &'a Script, parameters: &[Variable], own: Option<(&'a str, &'a Type)>) -> Self {
        let own = own.map(|(name, result)| (name, types(parameters), result));
        Self { script, variables: parameters.to_vec(), uses: Vec::new(), own }
    }

    pub fn check(&mut self, form: &Form) -> Result<Expression> {
        match form {
            Form::Number(value) => Ok(Node::Constant((*value).into()).of(&self.script.number)),
            Form::Text(text) => Ok(Node::Constant(text.as_str().into()).of(&self.script.string)),
            Form::Symbol(name) => self.symbol(name),
            Form::List(forms) => match &forms[..] {
                [] => Err("() is no expression".into()),
                [Form::Symbol(head), rest @ ..] if self.find(head).is_none() => self.named_form(head, rest),
                [function, arguments @ ..] => self.invoke(function, arguments),
            },
        }
    }

    pub fn check_all(&mut self, forms: &[Form]) -> Result<Vec<Expression>> {
        forms.iter().map(|form| self.check(form)).collect()
    }

    fn check_as(&mut self, form: &Form, ty: &Type) -> Result<Expression> {
        Ok(self.check(form)?.converted(ty))
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.variables.iter().rposition(|(own, _)| own == name)
    }

    fn truth(&self, value: bool) -> Expression {
        Node::Constant(value.into()).of(&self.script.boolean)
    }

    fn symbol(&mut self, name: &str) -> Result<Expression> {
        if let Some(position) = self.find(name) {
            self.uses.push(position);
            Ok(Node::Variable(name.into()).of(&self.variables[position].1))
        } else if let Some(function) = self.script.functions.get(name) {
            Ok(Node::Function(function.clone()).of(&function.delegate_type()?))
        } else {
            Ok(self.truth(name.parse().map_err(|_| format!("'{name}' is not defined"))?))
        }
    }

    fn named_form(&mut self, head: &str, forms: &[Form]) -> Result<Expression> {
        let script = self.script;
        match (head, forms, arithmetic(head), comparison(head)) {
            ("if", [condition, then, otherwise], ..) => {
                let (condition, then) = (self.check(condition)?, self.check(then)?);
                self.check(otherwise).map(|otherwise| self.choice(condition, then, otherwise))
            }
            ("and" | "or", ..) => self.short_circuit(head == "and", forms),
            ("not", [operand], ..) => {
                Ok(Node::Apply(Operator::Not, vec![self.check_as(operand, &script.boolean)?])
                    .of(&script.boolean))
            }
            ("let", [Form::List(bindings), body], ..) => self.bind(bindings, body),
            ("lambda", [Form::List(parameters), body], ..) => self.lambda(parameters, body),
            ("new", [class, arguments @ ..], ..) => self.construct(&script.named_type(class)?, arguments),
            ("-", [operand], ..) => {
                Ok(Node::Apply(Operator::Negate, vec![self.check_as(operand, &script.number)?])
                    .of(&script.number))
            }
            (_, [_, ..], Some(operator), _) => self.numeric(operator, forms, &script.number),
            (_, [_, _], _, Some(operator)) => self.numeric(operator, forms, &script.boolean),
            ("if" | "not" | "let" | "lambda" | "new", ..) | (_, _, Some(_), _) | (.., Some(_)) => {
                Err(format!("'{head}' has the wrong operands").into())
            }
            _ => self.call(head, forms),
        }
    }

    fn numeric(&mut self, operator: Operator, forms: &[Form], result: &Type) -> Result<Expression> {
        let numbers = vec![self.script.number.clone(); forms.len()];
        Ok(Node::Apply(operator, self.arguments(forms, &numbers)?).of(result))
    }

    /// The builder joins the arms by this same rule, and boxes the one that needs it.
    fn choice(&self, condition: Expression, then: Expression, otherwise: Expression) -> Expression {
        let ty = if then.ty == otherwise.ty { then.ty.clone() } else { self.script.object.clone() };
        Node::If(Box::new([condition.converted(&self.script.boolean), then, otherwise])).of(&ty)
    }

    /// `(and a b)` is `(if a b false)`, and `(or a b)` is `(if a true b)`.
    fn short_circuit(&mut self, is_and: bool, forms: &[Form]) -> Result<Expression> {
        let decide = |this: &Self, rest, first| match is_and {
            true => this.choice(first, rest, this.truth(false)),
            false => this.choice(first, this.truth(true), rest),
        };
        let operands = self.check_all(forms)?.into_iter().rev();
        Ok(operands.reduce(|rest, first| decide(self, rest, first)).unwrap_or(self.truth(is_and)))
    }

    /// Each binding sees those before it.
    fn bind(&mut self, bindings: &[Form], body: &Form) -> Result<Expression> {
        let Some((first, rest)) = bindings.split_first() else { return self.check(body) };
        let pair = if let Form::List(pair) = first { &pair[..] } else { &[] };
        let [Form::Symbol(name), value] = pair else { return Err("a binding is a name and a value".into()) };
        let value = self.check(value)?;
        self.variables.push((name.clone(), value.ty.clone()));
        let body = self.bind(rest, body)?;
        self.variables.pop();
        let ty = body.ty.clone();
        Ok(Node::Let(name.clone(), Box::new([value, body])).of(&ty))
    }

    fn lambda(&mut self, parameters: &[Form], body: &Form) -> Result<Expression> {
        let (parameters, outer, earlier) =
            (self.script.parameters(parameters)?, self.variables.len(), self.uses.len());
        self.variables.extend(parameters.clone());
        let body = Box::new(self.check(body)?);
        self.variables.truncate(outer);
        let captured = (0..outer).filter(|position| self.uses[earlier..].contains(position));
        let captures = captured.map(|position| self.variables[position].clone()).collect();
        let ty = self.script.function_type(&[types(&parameters), vec![body.ty.clone()]].concat())?;
        Ok(Node::Lambda { parameters, captures, body }.of(&ty))
    }

    /// Calls what is named: a function, or a .NET method.
    fn call(&mut self, name: &str, forms: &[Form]) -> Result<Expression> {
        if let Some((_, parameters, result)) = self.own.clone().filter(|&(own, ..)| own == name) {
            return Ok(Node::Recur(self.arguments(forms, &parameters)?).of(result));
        }
        let Some(function) = self.script.functions.get(name) else { return self.call_method(name, forms) };
        let arguments = self.arguments(forms, &function.parameter_types()?)?;
        Ok(Node::Call(function.clone(), arguments).of(&function.return_type()?))
    }

    /// Calls a function value, which is a delegate.
    fn invoke(&mut self, function: &Form, forms: &[Form]) -> Result<Expression> {
        let function = self.check(function)?;
        let invoke = function.ty.method("Invoke").map_err(|_| format!("a {} is no function", function.ty))?;
        let mut operands = self.arguments(forms, &invoke.parameter_types()?)?;
        operands.insert(0, function);
        let result = invoke.return_type()?;
        Ok(Node::Call(invoke, operands).of(&result))
    }

    fn arguments(&mut self, forms: &[Form], parameters: &[Type]) -> Result<Vec<Expression>> {
        if forms.len() != parameters.len() {
            return Err(
                format!("the function takes {} arguments, not {}", parameters.len(), forms.len()).into()
            );
        }
        forms.iter().zip(parameters).map(|(form, ty)| self.check_as(form, ty)).collect()
    }
}
