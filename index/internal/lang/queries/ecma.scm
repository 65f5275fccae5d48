; What JavaScript and TypeScript share.
(comment) @comment

(import_statement source: (_) @module @prefix) @from
(import_statement (import_clause (identifier) @name) @def.import @is.default source: (_) @value)
(import_statement (import_clause (namespace_import (identifier) @name) @def.import) source: (_) @value)
(import_specifier name: (_) @value alias: (_) @name) @def.import
(import_specifier name: (_) @name @value) @def.import
(export_statement source: (_) @module @prefix) @from
(export_statement (namespace_export (_) @name) @def.import @is.export source: (_) @value)
(export_statement "*" source: (_) @value) @def.import @is.wildcard.export
(export_specifier name: (_) @value alias: (_) @name) @def.import @is.export
(export_specifier name: (_) @name @value) @def.import @is.export
(export_statement "default" [value: (_) declaration: (_)] @value) @def.import @is.export.default
[(import_specifier name: "default" @use) (export_specifier name: "default" @use)]

; CommonJS
(variable_declarator
  name: (identifier) @name
  value: (call_expression function: (identifier) @_require arguments: (arguments (string) @value))
  (#any-of? @_require "require")) @def.import @is.default.hoisted
(variable_declarator
  name: (_) @name
  value: [(call_expression function: (identifier) @_require) (await_expression (call_expression function: (import)))
          (member_expression object: (call_expression function: (identifier) @_require))] @value
  (#any-of? @_require "require")) @def.import @is.hoisted
(call_expression function: [(identifier) @_require (import)] arguments: (arguments (string) @module @of) (#any-of? @_require "require")) @same
(assignment_expression left: (member_expression) @_left right: (_) @value (#any-of? @_left "module.exports")) @def.import @is.export.default
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(function_expression) (arrow_function)] @skip
  (#any-of? @_exports "exports" "module.exports")) @def.function @is.export
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name) right: (identifier) @value
  (#any-of? @_exports "exports" "module.exports")) @def.import @is.export
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name) right: (_) @value
  (#any-of? @_exports "exports" "module.exports")) @def.variable @is.export

; Declarations
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)
 (function_expression name: (_)? @name) (generator_function name: (_)? @name)] @def.function @is.unbound
(arrow_function) @def.function
(arrow_function parameter: (_) @def.parameter)
(arrow_function body: (_) @return @expect)
(return_statement (_) @return @expect)
[(class_declaration name: (_) @name) (class name: (_)? @name)] @def.class
(method_definition name: (_) @name (#any-of? @name "constructor")) @def.constructor
(method_definition name: (_) @name) @def.method @is.unbound
(method_definition "get") @is.getter
(method_definition "set") @is.prototype
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)]) @name
  right: (function_expression) @skip) @def.function @is.unbound
(variable_declarator name: (identifier) @name value: (arrow_function) @skip) @def.function
(variable_declarator name: (identifier) @name value: (function_expression !name) @skip) @def.function @is.unbound
(variable_declarator name: (identifier) @name value: (class !name) @skip) @def.class
(variable_declarator name: (_) @name value: (_)? @value) @def.variable @is.hoisted
(variable_declaration (variable_declarator)+ @is.outer)
(for_in_statement kind: ["const" "let" "var"] left: (_) @name @def.variable operator: "of" right: (_) @value.__next__)
(for_in_statement kind: ["const" "let" "var"] left: (_) @name @def.variable)
(catch_clause parameter: (_) @name @def.variable)
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(if_statement
  condition: (parenthesized_expression (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type))
  consequence: (_) @narrow)

; Literals and patterns
(object) @def.object @is.inferred
(object (spread_element (_) @base)+)
(pair key: (property_identifier) @key)
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression !name)] @skip) @def.function @is.use
(pair key: [(property_identifier) (string)] @name value: (_) @value) @def.field @is.use
[(pair key: (_) @name) (method_definition name: (_) @name)] @expect-member
(pair value: (_) @expect-same)
(shorthand_property_identifier) @use
(shorthand_property_identifier) @def.import @is.use
(array (_)+ @expect-element)
[(parenthesized_expression (_) @expect-same) (ternary_expression consequence: (_) @expect-same alternative: (_) @expect-same)]
(object_pattern) @fields
(pair_pattern key: (_) @name value: (_) @value) @expect-member
(array_pattern) @tuple
[(assignment_pattern left: (_) @of) (object_assignment_pattern left: (_) @of) (rest_pattern (_) @of)] @same

; Expressions
(identifier) @use
(member_expression object: (_) @of property: (_) @_prototype (#any-of? @_prototype "prototype")) @instance
(member_expression object: (_) @of property: (_) @name) @member
(call_expression function: (_) @of arguments: (_) @args) @call
(new_expression constructor: (_) @of arguments: (_)? @args) @call
(subscript_expression object: (_) @of) @index
[(parenthesized_expression (_) @of) (await_expression (_) @of.__await__) (assignment_expression right: (_) @of)] @same
[(ternary_expression consequence: (_) @arg alternative: (_) @arg)
 (binary_expression left: (_) @arg operator: ["||" "??"] right: (_) @arg)] @union
(binary_expression operator: "&&" right: (_) @of) @same
(array . (_)? @arg) @builtin.Array
[(string) (template_string)] @builtin.String
(this) @self
(super) @super
[(null) (undefined)] @nothing
