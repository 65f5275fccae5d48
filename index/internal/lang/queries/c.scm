(comment) @comment
(preproc_include path: (_) @module)

; Declarations
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @def.macro
(preproc_params (identifier)+ @def.parameter)
(function_definition declarator: (_) @name) @def.function
(function_definition type: (_) @result)
[(declaration type: (_)? @result declarator: [
   (function_declarator declarator: (identifier))
   (pointer_declarator declarator: [(function_declarator declarator: (identifier)) (pointer_declarator declarator: (function_declarator))])] @name)
 ] @def.function @is.prototype
(function_definition (storage_class_specifier (#any-of? @_ "static"))) @is.private
(declaration (storage_class_specifier (#any-of? @_ "static"))) @is.private
(declaration (storage_class_specifier (#any-of? @_ "extern"))) @is.prototype
(declaration type: (_) @type declarator: (_)+ @name) @def.variable
(parameter_declaration type: (_) @type declarator: (_)? @name) @def.parameter
(field_declaration type: (_) @type declarator: (_)+ @name) @def.field
(type_definition type: (_) @type declarator: (_)+ @name) @def.alias
[(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))] @def.struct
[(struct_specifier body: (_)) (union_specifier body: (_))] @def.object
(enum_specifier name: (_) @name body: (_)) @def.enum
(enumerator name: (_) @name) @def.constant @is.outer
[(compound_statement) (for_statement)] @scope
[(pointer_declarator declarator: (_) @of) (function_declarator declarator: (_) @of) (array_declarator declarator: (_) @of)
 (init_declarator declarator: (_) @of) (parenthesized_declarator (_) @of)] @same

; Expressions
(identifier) @use
(type_identifier) @use.type
(field_expression argument: (_) @of field: (_) @name) @member
(call_expression function: (_) @of) @call
(cast_expression type: (_) @of) @instance
[(struct_specifier name: (_) @of) (union_specifier name: (_) @of) (enum_specifier name: (_) @of) (type_descriptor type: (_) @of)
 (parenthesized_expression (_) @of) (pointer_expression argument: (_) @of)] @same
(subscript_expression argument: (_) @of) @same
