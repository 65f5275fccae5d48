(comment) @comment
(call method: (identifier) @_require arguments: (argument_list (string) @module) (#any-of? @_require "require" "require_relative"))

; Declarations
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @def.class
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @def.module
(superclass (_) @base)
(call !receiver method: (identifier) @_include arguments: (argument_list (_)+ @base) (#any-of? @_include "include" "extend" "prepend"))
(method name: (identifier) @name (#any-of? @name "initialize")) @def.constructor
[(method name: (_) @name) (singleton_method name: (_) @name)] @def.function
[(block) (do_block) (lambda)] @def.function
[(method_parameters (identifier)+ @def.parameter) (block_parameters (identifier)+ @def.parameter) (lambda_parameters (identifier)+ @def.parameter)]
[(optional_parameter name: (_) @name) (splat_parameter name: (_) @name) (keyword_parameter name: (_) @name)
 (hash_splat_parameter name: (_) @name) (block_parameter name: (_) @name)] @def.parameter
(assignment left: (constant) @name right: (_) @value) @def.constant @is.merged
(assignment left: (instance_variable) @name right: (_) @value) @def.field @is.own.merged
(assignment left: (identifier) @name right: (_) @value) @def.variable @is.merged.local
(assignment left: (left_assignment_list (identifier)+ @name)) @def.variable @is.merged.local

; Expressions
(call receiver: [(constant) (scope_resolution)] @of method: (identifier) @_new @skip (#any-of? @_new "new")) @call
(call receiver: (_)? @of method: (_) @name) @send
(scope_resolution scope: (_)? @of name: (_) @name) @member
(identifier) @use.callee
[(constant) (instance_variable)] @use
(parenthesized_statements . (_) @of .) @same
(self) @self
(nil) @nothing
