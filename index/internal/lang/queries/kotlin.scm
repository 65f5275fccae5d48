[(line_comment) (multiline_comment)] @comment
(package_header (identifier) @package)
(import_header (identifier) @module @value (wildcard_import)) @def.import @is.wildcard
(import_header (identifier) @qualified @value (import_alias (_) @name)?) @def.import

; Declarations
(class_declaration "interface" (type_identifier) @name) @def.interface
(class_declaration (type_identifier) @name (enum_class_body)) @def.enum
[(class_declaration (type_identifier) @name) (object_declaration (type_identifier) @name)] @def.class
(delegation_specifier (_) @base)
(type_alias (type_identifier) @name (_) @type) @def.alias
(function_declaration (user_type) @owner (simple_identifier) @name) @def.function
(function_declaration (simple_identifier) @name) @def.function
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @result)
[(lambda_literal) (anonymous_function) (secondary_constructor) (anonymous_initializer) (getter) (setter)] @def.function
(enum_entry (simple_identifier) @name) @def.constant
(type_parameter (type_identifier) @name) @def.typeparameter
(class_parameter (binding_pattern_kind) (simple_identifier) @name . (_) @type) @def.field
[(class_parameter (simple_identifier) @name . (_) @type) (parameter (simple_identifier) @name . (_) @type)] @def.parameter
(property_declaration (variable_declaration (simple_identifier) @name (_)? @type) @skip (_)? @value) @def.variable
(variable_declaration (simple_identifier) @name (_)? @type) @def.variable
[(control_structure_body) (for_statement) (catch_block)] @scope

; Expressions
(value_argument . (simple_identifier) @skip "=")
(simple_identifier) @use
(type_identifier) @use.type
(navigation_expression . (_) @of (navigation_suffix (simple_identifier) @name)) @member
(user_type . (type_identifier) @of . (type_identifier) @name) @member.type
[(call_expression . (_) @of) (constructor_invocation . (_) @of)] @call
[(user_type . (_) @of) (nullable_type (_) @of) (parenthesized_expression (_) @of) (postfix_expression . (_) @of)] @same
(as_expression (_) @of .) @instance
(this_expression) @self
(super_expression) @super
