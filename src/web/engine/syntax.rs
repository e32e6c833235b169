//! An index of a script's calls, awaits and assigned functions, by byte offset.
//!
//! QuickJS gives a call or an `await` the position that it recorded last before that instruction, which may be many
//! lines further down. It records one at each identifier, binary operator and argument list, and for a token that is
//! not a word it records the start of the word or the end of the whitespace before. The index recovers the expression.

use oxc::ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, AwaitExpression, BinaryExpression, CallExpression, Class,
    Expression, ForOfStatement, Function, IdentifierReference, MemberExpression, MethodDefinition,
    MethodDefinitionKind, NewExpression, Program, PropertyDefinition, ReturnStatement, TaggedTemplateExpression,
    YieldExpression,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, Span};
use oxc::syntax::scope::ScopeFlags;
use rustc_hash::FxHashMap;

pub struct Call {
    start: u32,
    /// The offset of the last token at which the engine records a position before it compiles this call.
    last_recorded: u32,
    /// The offset that V8 reports: the method's name, if there is one.
    pub offset: u32,
    /// `None` for the calls that a `for await` statement makes.
    pub callee: Option<Span>,
}

impl Call {
    /// Whether it is a `new` expression, whose keyword precedes the callee.
    pub fn is_construction(&self) -> bool {
        self.callee.is_some_and(|callee| self.start < callee.start)
    }
}

/// The code of one function, without that of the functions nested in it.
#[derive(Default)]
pub struct FunctionBody {
    /// The offset at which its parameter list ends.
    start: u32,
    /// The name of the member that the function is assigned to, if it is anonymous.
    pub inferred_name: Option<Box<str>>,
    /// Both are in the order in which they are compiled.
    calls: Vec<Call>,
    awaits: Vec<Span>,
}

impl FunctionBody {
    /// The call that follows `earlier_count` others past the engine position `offset`.
    pub fn find_call(&self, offset: u32, earlier_count: usize) -> Option<&Call> {
        let later = &self.calls[self.calls.partition_point(|call| call.last_recorded < offset)..];
        later.iter().filter(|call| call.start <= offset).nth(earlier_count)
    }

    /// The start of the suspension point that follows `earlier_count` others past the engine position `offset`.
    /// Only those that begin before `line_end` count, since a later line has an engine position of its own.
    pub fn find_await(&self, offset: u32, earlier_count: usize, line_end: u32) -> Option<u32> {
        let candidates = self.awaits.iter().filter(|span| offset < span.end && span.start < line_end);
        // A `yield` compiles to several await instructions, so `earlier_count` can be too high.
        candidates.take(earlier_count + 1).last().map(|span| span.start)
    }
}

#[derive(Default)]
pub struct SyntaxIndex {
    pub top_level: FunctionBody,
    /// The initializers of all class fields, whose functions have no position in the engine.
    pub field_initializers: FunctionBody,
    /// Ordered by their starts.
    functions: Vec<FunctionBody>,
}

impl SyntaxIndex {
    pub fn new(program: &Program) -> Self {
        let mut builder = IndexBuilder::default();
        builder.visit_program(program);
        let mut index = Self { top_level: builder.scope.body, ..builder.index };
        index.functions.sort_by_key(|body| body.start);
        index
    }

    /// The body of the function whose engine position is `offset`.
    pub fn find_function(&self, offset: u32) -> Option<&FunctionBody> {
        self.functions.get(self.functions.partition_point(|body| body.start <= offset))
    }
}

/// The state of the function being visited.
#[derive(Default)]
struct FunctionScope {
    body: FunctionBody,
    last_recorded: u32,
    is_async_generator: bool,
    /// Its name, if that is capitalized like a constructor's.
    constructor_name: Option<String>,
}

#[derive(Default)]
struct IndexBuilder {
    index: SyntaxIndex,
    scope: FunctionScope,
    class_name: Option<String>,
    /// The names of functions that are yet to be visited, by their starts.
    inferred_names: FxHashMap<u32, String>,
}

impl IndexBuilder {
    fn record_position(&mut self, offset: u32) {
        self.scope.last_recorded = self.scope.last_recorded.max(offset);
    }

    fn add_call(&mut self, start: u32, offset: u32, callee: Option<Span>) {
        self.scope.body.calls.push(Call { start, last_recorded: self.scope.last_recorded, offset, callee });
    }

    /// Calls `visit` within `scope`, and returns the body that it filled in.
    fn visit_in_scope(&mut self, scope: FunctionScope, visit: impl FnOnce(&mut Self)) -> FunctionBody {
        let outer_scope = std::mem::replace(&mut self.scope, scope);
        visit(self);
        std::mem::replace(&mut self.scope, outer_scope).body
    }

    fn add_function(&mut self, start: u32, body_start: u32, body: FunctionBody) {
        let inferred_name = self.inferred_names.remove(&start).map(Box::from);
        self.index.functions.push(FunctionBody { start: body_start, inferred_name, ..body });
    }

    fn visit_named_function(&mut self, function: &Function, name: Option<&str>) {
        let scope = FunctionScope {
            is_async_generator: function.r#async && function.generator,
            constructor_name: name.filter(|name| name.starts_with(char::is_uppercase)).map(String::from),
            ..FunctionScope::default()
        };
        let body = self.visit_in_scope(scope, |builder| walk::walk_function(builder, function, ScopeFlags::Function));
        self.add_function(function.span.start, function.params.span.end, body);
    }

    /// Gives the name of `target` to each anonymous function that `value` can evaluate to.
    fn infer_names(&mut self, target: &MemberExpression, value: &Expression) {
        match value.without_parentheses() {
            function @ (Expression::FunctionExpression(_) | Expression::ArrowFunctionExpression(_)) => {
                self.inferred_names.insert(function.span().start, self.format_member_path(target));
            }
            Expression::ConditionalExpression(conditional) => {
                self.infer_names(target, &conditional.consequent);
                self.infer_names(target, &conditional.alternate);
            }
            Expression::LogicalExpression(logical) => self.infer_names(target, &logical.right),
            _ => {}
        }
    }

    /// As V8 names it: `Foo.prototype.bar` is `Foo.bar`, and `this.x` is `x`, or `Foo.x` in the constructor `Foo`.
    fn format_member_path(&self, target: &MemberExpression) -> String {
        let mut parts = Vec::new();
        let mut member = target;
        loop {
            match (member, member.static_property_name().and_then(|name| name.as_str())) {
                (MemberExpression::PrivateFieldExpression(private), _) => {
                    parts.push(format!("#{}", private.field.name))
                }
                (_, Some("prototype")) => {}
                (_, name) => parts.push(name.unwrap_or("<computed>").into()),
            }
            let object = member.object().without_parentheses();
            match (object, object.as_member_expression()) {
                (_, Some(inner)) => {
                    member = inner;
                    continue;
                }
                (Expression::Identifier(identifier), _) => parts.push(identifier.name.to_string()),
                (Expression::ThisExpression(_), _) => parts.extend(self.scope.constructor_name.clone()),
                _ => {}
            }
            parts.reverse();
            return parts.join(".");
        }
    }
}

/// The offset that V8 reports for a call of `callee`.
fn get_call_offset(callee: &Expression) -> u32 {
    match callee {
        Expression::StaticMemberExpression(member) => member.property.span.start,
        Expression::PrivateFieldExpression(member) => member.field.span.start,
        Expression::Identifier(_) | Expression::Super(_) => callee.span().start,
        _ => callee.span().end,
    }
}

impl<'a> Visit<'a> for IndexBuilder {
    fn visit_identifier_reference(&mut self, identifier: &IdentifierReference<'a>) {
        self.record_position(identifier.span.start);
    }

    fn visit_binary_expression(&mut self, binary: &BinaryExpression<'a>) {
        self.visit_expression(&binary.left);
        self.record_position(binary.right.span().start);
        self.visit_expression(&binary.right);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        self.visit_expression(&call.callee);
        self.record_position(call.arguments.first().map_or(call.span.end - 1, |first| first.span().start));
        self.visit_arguments(&call.arguments);
        self.add_call(call.span.start, get_call_offset(&call.callee), Some(call.callee.span()));
    }

    fn visit_new_expression(&mut self, call: &NewExpression<'a>) {
        self.record_position(call.callee.span().start);
        walk::walk_new_expression(self, call);
        self.add_call(call.span.start, call.span.start, Some(call.callee.span()));
    }

    fn visit_tagged_template_expression(&mut self, call: &TaggedTemplateExpression<'a>) {
        self.visit_expression(&call.tag);
        self.record_position(call.quasi.span.start);
        self.visit_template_literal(&call.quasi);
        self.add_call(call.span.start, call.quasi.span.start, Some(call.tag.span()));
    }

    fn visit_for_of_statement(&mut self, statement: &ForOfStatement<'a>) {
        walk::walk_for_of_statement(self, statement);
        if statement.r#await {
            self.record_position(statement.span.end - 1);
            self.add_call(statement.span.start, statement.span.start, None);
            self.scope.body.awaits.push(statement.span);
        }
    }

    fn visit_await_expression(&mut self, expression: &AwaitExpression<'a>) {
        walk::walk_await_expression(self, expression);
        self.scope.body.awaits.push(expression.span);
    }

    fn visit_yield_expression(&mut self, expression: &YieldExpression<'a>) {
        walk::walk_yield_expression(self, expression);
        if self.scope.is_async_generator {
            self.scope.body.awaits.push(expression.span);
        }
    }

    fn visit_return_statement(&mut self, statement: &ReturnStatement<'a>) {
        walk::walk_return_statement(self, statement);
        if self.scope.is_async_generator && statement.argument.is_some() {
            self.scope.body.awaits.push(statement.span);
        }
    }

    fn visit_function(&mut self, function: &Function<'a>, _: ScopeFlags) {
        self.visit_named_function(function, function.id.as_ref().map(|id| id.name.as_str()));
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        let scope = FunctionScope::default();
        let body = self.visit_in_scope(scope, |builder| walk::walk_arrow_function_expression(builder, arrow));
        self.add_function(arrow.span.start, arrow.params.span.end, body);
    }

    fn visit_property_definition(&mut self, field: &PropertyDefinition<'a>) {
        let scope = FunctionScope { constructor_name: self.class_name.clone(), ..FunctionScope::default() };
        let body = self.visit_in_scope(scope, |builder| walk::walk_property_definition(builder, field));
        self.index.field_initializers.calls.extend(body.calls);
    }

    fn visit_class(&mut self, class: &Class<'a>) {
        let outer_name = std::mem::replace(&mut self.class_name, class.id.as_ref().map(|id| id.name.to_string()));
        walk::walk_class(self, class);
        self.class_name = outer_name;
    }

    fn visit_method_definition(&mut self, method: &MethodDefinition<'a>) {
        if method.kind == MethodDefinitionKind::Constructor {
            self.visit_named_function(&method.value, self.class_name.clone().as_deref());
        } else {
            walk::walk_method_definition(self, method);
        }
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        if let Some(target) = assignment.left.as_member_expression() {
            self.infer_names(target, &assignment.right);
        }
        walk::walk_assignment_expression(self, assignment);
    }
}
