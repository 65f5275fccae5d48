(comment) @comment
(namespace_definition name: (_) @package)
(namespace_use_clause [(qualified_name) (name)] @qualified @value (namespace_aliasing_clause (name) @name)?) @def.import
(namespace_use_declaration (namespace_name) @module @prefix (namespace_use_group) @from)
(namespace_use_group_clause (namespace_name (name) @value .) (namespace_aliasing_clause (name) @name)) @def.import
(namespace_use_group_clause (namespace_name (name) @name @value .)) @def.import
[(require_expression (string) @module) (require_once_expression (string) @module)
 (include_expression (string) @module) (include_once_expression (string) @module)]

; Declarations
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name)] @def.class
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
[(base_clause (_)+ @base) (class_interface_clause (_)+ @base) (use_declaration [(name) (qualified_name)]+ @base)]
(method_declaration name: (name) @name (#any-of? @name "__construct")) @def.constructor
[(function_definition name: (_) @name) (method_declaration name: (_) @name)] @def.function
[(function_definition return_type: (_) @result) (method_declaration return_type: (_) @result)]
[(anonymous_function_creation_expression) (arrow_function)] @def.function
[(const_element . (name) @name) (enum_case name: (_) @name)] @def.constant
(property_declaration type: (_)? @type (property_element (variable_name (name) @name))+) @def.field
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @def.field @is.own
[(simple_parameter type: (_)? @type name: (_) @name) (variadic_parameter name: (_) @name)] @def.parameter
(assignment_expression left: (variable_name) @name right: (_) @value) @def.variable @is.merged.local

; Expressions
(variable_name (name) @skip)
(variable_name (#any-of? @_ "$this")) @self
(relative_scope "parent") @super
(relative_scope) @self
(named_type (name (#any-of? @_ "self" "static"))) @self
[(variable_name) (name)] @use
(qualified_name) @qualified
[(member_call_expression object: (_) @of name: (name) @name) (nullsafe_member_call_expression object: (_) @of name: (name) @name)
 (scoped_call_expression scope: (_) @of name: (name) @name)] @send
[(member_access_expression object: (_) @of name: (name) @name) (nullsafe_member_access_expression object: (_) @of name: (name) @name)
 (class_constant_access_expression . (_) @of (name) @name)] @member
[(function_call_expression function: (_) @of) (object_creation_expression . [(name) (qualified_name)] @of)] @call
[(named_type (_) @of) (optional_type (_) @of) (parenthesized_expression (_) @of)] @same
(null) @nothing
