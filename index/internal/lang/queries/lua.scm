[(comment) (emmy_documentation)] @comment
(variable_declaration
  name: (variable_declarator . (identifier) @name .)
  value: (function_call . (identifier) @_require [(function_arguments (string) @value) (string_argument) @value])
  (#any-of? @_require "require")) @def.import @is.default.private
(function_call . (identifier) @_require [(function_arguments (string) @module @of) (string_argument) @module @of] (#any-of? @_require "require")) @same
(module_return_statement (_) @value) @def.import @is.export.default

; Declarations
(function_statement (local) name: (identifier) @name) @def.function @is.private
(function_statement name: (function_name (identifier) @name .)) @def.function
(variable_declaration (local) name: (variable_declarator (identifier) @name) value: (function) @skip) @def.function @is.private
(variable_declaration name: (variable_declarator (identifier) @name .) value: (function) @skip) @def.function
(variable_declaration (local) . name: (variable_declarator (identifier) @name) . value: (_) @value) @def.variable @is.private
(variable_declaration (local) name: (variable_declarator (identifier) @name)+) @def.variable @is.private
(function) @def.function
(tableconstructor) @def.object @is.inferred
(field name: (identifier) @name value: (function) @skip) @def.function
(field name: (identifier) @name value: (_) @value) @def.field
(parameter_list (identifier)+ @def.parameter)
[(identifier_list (identifier)+ @name) (for_numeric var: (_) @name)] @def.variable
[(for_statement) (if_statement) (while_statement) (do_statement)] @scope

; Expressions
(identifier (#any-of? @_ "self")) @self
(identifier) @chained
(function_call . (_) @of) @call
(nil) @nothing
