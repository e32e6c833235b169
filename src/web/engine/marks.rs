//! Marks the lines of a script, since QuickJS has no step hook.
//!
//! A mark reads a global that does not exist, which [`super::lines`] hears of. Marks add no lines and
//! make no calls, and are taken out again of columns and of `Function.prototype.toString`.

use oxc::allocator::{Allocator, Vec as List};
use oxc::ast::ast::{
    ArrowFunctionExpression, DoWhileStatement, ForInStatement, ForOfStatement, ForStatement, Function, IfStatement,
    Statement, WhileStatement, WithStatement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::parser::Parser;
use oxc::span::{GetSpan, SourceType};
use oxc::syntax::scope::ScopeFlags;

use super::syntax::SyntaxIndex;

/// What the marks read. Its value is always truthy.
pub const NAME: &str = "$loopscope$";
/// A line this long is minified, and nobody could step through it. Only its loops are marked.
const LONGEST_LINE: usize = 1000;

/// The forms that a mark takes. Each goes in front of what it marks, and needs nothing after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Before a statement that stands alone as a body. Its own `else` keeps a later one from straying.
    Body,
    /// Before an arrow function's expression.
    Arrow,
    /// In place of the test that `for (;;)` lacks.
    NoTest,
    Statement,
    Expression,
}

impl Mark {
    /// No form is part of an earlier one.
    const ALL: [Self; 5] = [Self::Body, Self::Arrow, Self::NoTest, Self::Statement, Self::Expression];

    pub fn text(self) -> &'static str {
        match self {
            Self::Body => "if(!$loopscope$);else ",
            Self::Arrow => "!$loopscope$?0:",
            Self::NoTest => "$loopscope$/**/",
            Self::Statement => "$loopscope$;",
            Self::Expression => "$loopscope$,",
        }
    }
}

#[derive(Default)]
pub struct Marked {
    pub text: String,
    /// Where in the original each mark went, in order.
    pub marks: Vec<(usize, Mark)>,
    /// Where the `debugger` statements are.
    pub debuggers: Vec<usize>,
    pub syntax: SyntaxIndex,
}

/// Text that does not parse is left alone, for the engine to report.
pub fn add(text: &str, source_type: SourceType) -> Marked {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, source_type).parse();
    let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).chain([text.len() + 1]);
    let mut finder = Finder { text, line_starts: line_starts.collect(), marked_line: None, found: Marked::default() };
    if parsed.diagnostics.is_empty() {
        finder.visit_program(&parsed.program);
        finder.found.syntax = SyntaxIndex::new(&parsed.program);
    }
    let Marked { mut marks, debuggers, syntax, .. } = finder.found;
    marks.sort_by_key(|(offset, _)| *offset);

    let (mut marked, mut copied) = (String::with_capacity(text.len()), 0);
    for &(offset, mark) in &marks {
        marked.extend([&text[copied..offset], mark.text()]);
        copied = offset;
    }
    Marked { text: marked + &text[copied..], marks, debuggers, syntax }
}

pub fn remove(text: &str) -> String {
    Mark::ALL.into_iter().fold(text.into(), |text, mark| text.replace(mark.text(), ""))
}

struct Finder<'t> {
    text: &'t str,
    line_starts: Vec<usize>,
    /// The latest line to be marked in the function being visited.
    marked_line: Option<usize>,
    found: Marked,
}

impl Finder<'_> {
    fn line_of(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset as usize) - 1
    }

    fn mark(&mut self, offset: u32, mark: Mark) {
        self.marked_line = Some(self.line_of(offset));
        self.found.marks.push((offset as usize, mark));
    }

    /// Marks a place unless its line has a mark already.
    fn mark_line(&mut self, offset: u32, mark: Mark) {
        let line = self.line_of(offset);
        if self.marked_line != Some(line) && self.line_starts[line + 1] - self.line_starts[line] <= LONGEST_LINE {
            self.mark(offset, mark);
        }
    }

    fn mark_statement(&mut self, statement: &Statement, mark: Mark) {
        let start = statement.span().start;
        match statement {
            Statement::DebuggerStatement(_) => {
                self.found.debuggers.push(start as usize);
                self.mark(start, mark);
            }
            // These do nothing by being reached. A decorator would stand before its class's start.
            Statement::BlockStatement(_)
            | Statement::EmptyStatement(_)
            | Statement::FunctionDeclaration(_)
            | Statement::TryStatement(_)
            | Statement::ImportDeclaration(_)
            | Statement::ExportAllDeclaration(_) => {}
            Statement::ExpressionStatement(_) if mark == Mark::Body => self.mark_line(start, Mark::Expression),
            _ => self.mark_line(start, mark),
        }
    }

    fn visit_body<'a>(&mut self, body: &Statement<'a>) {
        self.mark_statement(body, Mark::Body);
        self.visit_statement(body);
    }

    /// A loop with no test of its own comes back to its first line just inside its body.
    fn visit_body_of_iteration<'a>(&mut self, body: &Statement<'a>) {
        match body {
            Statement::BlockStatement(block) => self.mark(block.span.start + 1, Mark::Statement),
            _ => self.marked_line = None,
        }
        self.visit_body(body);
    }

    fn within_function(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.marked_line.take();
        visit(self);
        self.marked_line = outer;
    }
}

impl<'a> Visit<'a> for Finder<'_> {
    fn visit_statements(&mut self, statements: &List<'a, Statement<'a>>) {
        for statement in statements {
            self.mark_statement(statement, Mark::Statement);
            self.visit_statement(statement);
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, flags: ScopeFlags) {
        self.within_function(|finder| walk::walk_function(finder, function, flags));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        self.within_function(|finder| {
            finder.visit_formal_parameters(&arrow.params);
            finder.marked_line = None;
            match arrow.get_expression() {
                Some(body) => {
                    finder.mark_line(body.span().start, Mark::Arrow);
                    finder.visit_expression(body);
                }
                None => walk::walk_arrow_function_body(finder, &arrow.body),
            }
        });
    }

    fn visit_if_statement(&mut self, statement: &IfStatement<'a>) {
        self.visit_expression(&statement.test);
        [&statement.consequent].into_iter().chain(&statement.alternate).for_each(|body| self.visit_body(body));
    }

    fn visit_while_statement(&mut self, statement: &WhileStatement<'a>) {
        self.mark(statement.test.span().start, Mark::Expression);
        self.visit_expression(&statement.test);
        self.visit_body(&statement.body);
    }

    fn visit_do_while_statement(&mut self, statement: &DoWhileStatement<'a>) {
        self.visit_body(&statement.body);
        self.mark(statement.test.span().start, Mark::Expression);
        self.visit_expression(&statement.test);
    }

    fn visit_for_statement(&mut self, statement: &ForStatement<'a>) {
        statement.init.iter().for_each(|init| self.visit_for_statement_init(init));
        match &statement.test {
            Some(test) => self.mark(test.span().start, Mark::Expression),
            None => {
                // The tree does not say where the semicolons are, and a comment could hide one.
                let from = statement.init.as_ref().map_or(statement.span.start, |init| init.span().end) as usize;
                let semicolon = self.text[from..].find([';', '/']).filter(|at| self.text[from + at..].starts_with(';'));
                semicolon.inspect(|at| self.mark((from + at + 1) as u32, Mark::NoTest));
            }
        }
        statement.test.iter().chain(&statement.update).for_each(|part| self.visit_expression(part));
        self.visit_body(&statement.body);
    }

    fn visit_for_in_statement(&mut self, statement: &ForInStatement<'a>) {
        self.visit_for_statement_left(&statement.left);
        self.visit_expression(&statement.right);
        self.visit_body_of_iteration(&statement.body);
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        self.visit_for_statement_left(&statement.left);
        self.visit_expression(&statement.right);
        self.visit_body_of_iteration(&statement.body);
    }

    /// The object would be asked for the marks' name, and a proxy would see that.
    fn visit_with_statement(&mut self, _: &WithStatement<'a>) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marked_text_parses_and_can_be_unmarked() {
        let text =
            "'use strict'\nwhile (!a) { do ; while (b); for (;;) for (let i = ';'; ; i++) for (; c;) 'while (d)' }
            outer: for (const x of y) {
                if (x)\n if (y)\n continue outer\n else\n f(x => y => ({}), async () => {\n await z })\n else\n throw z
            }
            switch (a) { case 1:\n b()\n default:\n debugger }
            class A { static {\n b() } c = () => d; get e() { return 1 } }";
        let marked = add(text, SourceType::cjs());
        assert_eq!((marked.marks.len(), marked.debuggers.len()), (23, 1), "{}", marked.text);
        assert!(Parser::new(&Allocator::default(), &marked.text, SourceType::cjs()).parse().diagnostics.is_empty());
        assert_eq!(remove(&marked.text), text);
    }
}
