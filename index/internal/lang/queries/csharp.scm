(comment) @comment
[(namespace_declaration name: (_) @package) (file_scoped_namespace_declaration name: (_) @package)]
(using_directive name: (_) @name (qualified_name) @qualified @value) @def.import
(using_directive [(identifier) (qualified_name)] @module @value) @def.import @is.wildcard

; Declarations
[(class_declaration name: (_) @name) (record_declaration name: (_) @name)] @def.class
(struct_declaration name: (_) @name) @def.struct
(interface_declaration name: (_) @name) @def.interface
(enum_declaration name: (_) @name) @def.enum
(delegate_declaration name: (_) @name) @def.type
(base_list [(identifier) (generic_name) (qualified_name)]+ @base)
(method_declaration returns: (_) @result name: (_) @name) @def.method
(local_function_statement type: (_) @result name: (_) @name) @def.function
(constructor_declaration name: (_) @name) @def.constructor
(lambda_expression) @def.function
(implicit_parameter) @def.parameter
(property_declaration type: (_) @type name: (_) @name) @def.field
(accessor_declaration) @def.function
(enum_member_declaration name: (_) @name) @def.constant
(type_parameter name: (_) @name) @def.typeparameter
(record_declaration (parameter_list (_)+ @is.property))
(parameter type: (_)? @type name: (_) @name) @def.parameter
(variable_declaration type: (implicit_type) (variable_declarator name: (_) @name (_) @value)) @def.variable
(variable_declaration type: (_) @type (variable_declarator name: (_) @name)+) @def.variable
(foreach_statement type: (_) @type left: (identifier) @name @def.variable)
[(catch_declaration type: (_) @type name: (_) @name) (declaration_pattern type: (_) @type name: (_) @name)
 (declaration_expression type: (_) @type name: (_) @name)] @def.variable
[(block) (for_statement) (foreach_statement) (catch_clause)] @scope

; Expressions
[type: (identifier) returns: (identifier)] @use.type
(identifier) @use
(member_access_expression expression: [(_) "this" "base"] @of name: [(generic_name (identifier) @name) (_) @name]) @member
(conditional_access_expression . (_) @of (member_binding_expression name: (_) @name)) @member
(qualified_name qualifier: (_) @of name: (identifier) @name) @member.type
(generic_name (identifier) @of (type_argument_list) @args) @index
(invocation_expression function: (_) @of) @call
(object_creation_expression type: (_) @of) @call
(cast_expression type: (_) @of) @instance
[(parenthesized_expression (_) @of) (nullable_type type: (_) @of)] @same
"this" @self
"base" @super
