//! Rewrites the messages of QuickJS's most common type errors as V8 words them.

use oxc::allocator::Allocator;
use oxc::ast::ast::{ChainElement, Expression, MemberExpression};
use oxc::parser::Parser;
use oxc::span::{GetSpan, SourceType};

const INTERMEDIATE_VALUE: &str = "(intermediate value)";

pub struct Callee {
    pub source: String,
    /// Whether `new` calls it.
    pub is_construction: bool,
}

/// V8's equivalent of `message`, if it differs. `get_callee` returns the callee that failed.
pub fn rewrite_message(message: &str, get_callee: impl FnOnce() -> Option<Callee>) -> Option<String> {
    if matches!(message, "not a function" | "not a constructor") {
        let callee = get_callee()?;
        let expected = if callee.is_construction { "constructor" } else { "function" };
        return Some(format!("{} is not a {expected}", format_callee(&callee.source)));
    }
    let (verb, rest) = message.strip_prefix("cannot ")?.split_once(" property '")?;
    let (property, base) = rest.rsplit_once("' of ")?;
    let gerund = match verb {
        "read" => "reading",
        "set" => "setting",
        _ => return None,
    };
    Some(format!("Cannot {verb} properties of {base} ({gerund} '{property}')"))
}

fn format_callee(source: &str) -> String {
    let allocator = Allocator::default();
    match Parser::new(&allocator, source, SourceType::mjs()).parse_expression() {
        Ok(callee) => format_expression(&callee, source),
        // It is valid only in its context, as a `yield` is.
        Err(_) => source.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

fn format_expression(expression: &Expression, source: &str) -> String {
    let format_operand = |operand| format_expression(operand, source);
    if let Some(member) = expression.as_member_expression() {
        return format_member(member, source);
    }
    match expression {
        Expression::Identifier(_)
        | Expression::ThisExpression(_)
        | Expression::NullLiteral(_)
        | Expression::BooleanLiteral(_)
        | Expression::NumericLiteral(_)
        | Expression::RegExpLiteral(_) => expression.span().source_text(source).into(),
        Expression::StringLiteral(literal) => format!("\"{}\"", literal.value.display()),
        Expression::ParenthesizedExpression(inner) => format_operand(&inner.expression),
        Expression::CallExpression(call) => format!("{}(...)", format_operand(&call.callee)),
        Expression::ChainExpression(chain) => match &chain.expression {
            ChainElement::CallExpression(call) => format!("{}(...)", format_operand(&call.callee)),
            element => element.as_member_expression().map_or_default(|member| format_member(member, source)),
        },
        Expression::ArrayExpression(array) => {
            let elements = array.elements.iter().map(|element| element.as_expression().map_or_default(format_operand));
            format!("[{}]", elements.collect::<Vec<_>>().join(","))
        }
        Expression::ObjectExpression(object) => format!("{{{}}}", INTERMEDIATE_VALUE.repeat(object.properties.len())),
        Expression::SequenceExpression(sequence) => {
            format!("({})", sequence.expressions.iter().map(format_operand).collect::<Vec<_>>().join(" , "))
        }
        Expression::BinaryExpression(binary) => {
            format!("({} {} {})", format_operand(&binary.left), binary.operator.as_str(), format_operand(&binary.right))
        }
        Expression::LogicalExpression(binary) => {
            format!("({} {} {})", format_operand(&binary.left), binary.operator.as_str(), format_operand(&binary.right))
        }
        _ => INTERMEDIATE_VALUE.into(),
    }
}

fn format_member(member: &MemberExpression, source: &str) -> String {
    let object = format_expression(member.object(), source);
    let dot = if member.optional() { "?." } else { "." };
    match member {
        MemberExpression::StaticMemberExpression(member) => format!("{object}{dot}{}", member.property.name),
        MemberExpression::PrivateFieldExpression(member) => format!("{object}[#{}]", member.field.name),
        MemberExpression::ComputedMemberExpression(member) => match &member.expression {
            Expression::StringLiteral(key) => format!("{object}{dot}{}", key.value.display()),
            key if member.optional => format!("{object}?.[{}]", format_expression(key, source)),
            key => format!("{object}[{}]", format_expression(key, source)),
        },
    }
}
