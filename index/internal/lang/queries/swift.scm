[(comment) (multiline_comment)] @comment
(import_declaration (identifier) @module)

; Declarations
(class_declaration declaration_kind: "extension" name: (_) @owner) @def.extension
(class_declaration declaration_kind: "struct" name: (_) @name) @def.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @def.enum
(class_declaration name: (_) @name) @def.class
(protocol_declaration name: (_) @name) @def.interface
(inheritance_specifier inherits_from: (_) @base)
(typealias_declaration (type_identifier) @name (_) @type) @def.alias
[(function_declaration (simple_identifier) @name [(user_type) (optional_type)]? @result)
 (protocol_function_declaration (simple_identifier) @name [(user_type) (optional_type)]? @result)] @def.function
(init_declaration "init" @name) @def.constructor
[(lambda_literal) (computed_property)] @def.function
(enum_entry name: (simple_identifier)+ @name) @def.constant
(type_parameter (type_identifier) @name) @def.typeparameter
(parameter external_name: (_)? @skip name: (simple_identifier) @name [(user_type) (optional_type)]? @type) @def.parameter
(lambda_parameter name: (simple_identifier) @name) @def.parameter
(property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type value: (_)? @value) @def.variable
(protocol_property_declaration (pattern (simple_identifier) @name) (type_annotation)? @type) @def.field
(for_statement item: (pattern (simple_identifier) @name) @def.variable)
[(if_statement bound_identifier: (_) @name @def.variable) (guard_statement bound_identifier: (_) @name @def.variable)]
[(statements) (for_statement) (if_statement)] @scope

; Expressions
(value_argument_label (_) @skip)
(simple_identifier) @use
(type_identifier) @use.type
(navigation_expression target: (_) @of suffix: (navigation_suffix suffix: (simple_identifier) @name)) @member
(prefix_expression operation: "." target: (simple_identifier) @name) @member
(user_type . (type_identifier) @of . (type_identifier) @name) @member.type
(call_expression . (_) @of) @call
[(user_type . (_) @of) (optional_type wrapped: (_) @of) (type_annotation (_) @of) (try_expression (_) @of .) (await_expression (_) @of)] @same
(self_expression) @self
(super_expression) @super
