//! Writes a tree in the specification language, so that it means the same outside its table.

use super::{Form, NodeType, Tree};
use crate::model::{Variable, spell_decimal};
use crate::syntax::{Operator, Precedence};

impl Tree {
    pub fn spell(&self, variables: &[Variable]) -> String {
        let mut speller = Speller { variables, text: String::new() };
        speller.write(self, Precedence::Branch);
        speller.text
    }

    fn precedence(&self) -> Precedence {
        match &self.form {
            Form::Inmode | Form::Recode | Form::Expansion => self.operands[0].precedence(),
            Form::If => Precedence::Branch,
            Form::Infix(operators) => operators[0].0.precedence(),
            Form::InRow => Precedence::And,
            Form::Not | Form::Modal(_) => Precedence::Not,
            Form::In => Precedence::Comparison,
            Form::Elapsed => Precedence::Sum,
            Form::Negate | Form::Number(..0) => Precedence::Negation,
            _ => Precedence::Operand,
        }
    }
}

struct Speller<'a> {
    variables: &'a [Variable],
    text: String,
}

impl Speller<'_> {
    /// Adds brackets if the tree binds more loosely than `loosest`.
    fn write(&mut self, tree: &Tree, loosest: Precedence) {
        if tree.precedence() < loosest {
            return self.list("(", std::slice::from_ref(tree), ")");
        }
        let operands = &tree.operands[..];
        match &tree.form {
            Form::Truth(truth) => self.text += &truth.to_string(),
            Form::Number(value) => self.text += &spell_decimal(*value, tree.places().unwrap_or(0)),
            Form::Value(name) | Form::Constant(name) => self.text += name,
            Form::Variable(id) => self.text += &self.variables[id.index()].name,
            Form::RuledOut => self.text += "false",
            Form::Modal(modality) => {
                self.text += modality.name();
                self.after(" ", &operands[0], Precedence::Not);
            }
            Form::Never => self.text += "NEVER",
            Form::Time => self.text += "time",
            Form::Elapsed => self.text += "time' - time",
            Form::TimePasses => self.text += "@C(time)",
            Form::Brackets => self.list("(", operands, ")"),
            Form::Inmode | Form::Recode | Form::Expansion => self.write(&operands[0], loosest),
            Form::Prime => self.primed(&operands[0]),
            Form::Not => self.after("NOT ", &operands[0], Precedence::Not),
            Form::Negate => self.after("-", &operands[0], Precedence::Operand),
            Form::If => {
                for (word, operand) in ["IF ", " THEN ", " ELSE "].into_iter().zip(operands) {
                    self.after(word, operand, Precedence::Branch);
                }
            }
            Form::In => {
                self.write(&operands[0], Precedence::Sum);
                self.list(" IN {", &operands[1..], "}");
            }
            Form::InRow => {
                self.write(&operands[0], Precedence::And);
                self.after(" AND ", &operands[1], Precedence::And);
            }
            Form::Infix(_) => self.infix(tree),
            Form::Call(function) => self.call(function.name(), operands),
            Form::Event(edge) => self.call(edge.symbol(), operands),
            Form::Timeout => self.call("@T", operands),
        }
    }

    fn infix(&mut self, tree: &Tree) {
        let Form::Infix(operators) = &tree.form else { return };
        let (operator, own) = (operators[0].0, tree.precedence());
        for (index, operand) in tree.operands.iter().enumerate() {
            let loosest = match operator {
                // `e WHEN d OR c` is refused as ambiguous.
                Operator::Or if operand.precedence() == Precedence::When => Precedence::And,
                Operator::And => own,
                Operator::Or if operand.operator() == Some(Operator::Or) => own,
                Operator::Or | Operator::Xor | Operator::Until | Operator::Unless => own.tighter(),
                Operator::Compare(_) | Operator::Iff => own.tighter(),
                Operator::Implies if index == 1 => own,
                Operator::Implies => own.tighter(),
                // `time' - time` is read as one thing only when it stands alone.
                _ if index == 0 && operand.node_type != NodeType::Time => own,
                _ => own.tighter(),
            };
            if index > 0 {
                self.text.extend([" ", operators[index - 1].0.symbol(), " "]);
            }
            self.write(operand, loosest);
        }
    }

    fn primed(&mut self, operand: &Tree) {
        match operand.form {
            Form::Variable(_) | Form::Constant(_) | Form::Time | Form::Call(_) | Form::Brackets => {
                self.write(operand, Precedence::Operand);
            }
            _ => self.list("(", std::slice::from_ref(operand), ")"),
        }
        self.text.push('\'');
    }

    fn after(&mut self, word: &str, operand: &Tree, loosest: Precedence) {
        self.text += word;
        self.write(operand, loosest);
    }

    fn call(&mut self, name: &str, arguments: &[Tree]) {
        self.text += name;
        self.list("(", arguments, ")");
    }

    fn list(&mut self, open: &str, items: &[Tree], close: &str) {
        self.text += open;
        for (index, item) in items.iter().enumerate() {
            self.after(if index == 0 { "" } else { ", " }, item, Precedence::Branch);
        }
        self.text += close;
    }
}
