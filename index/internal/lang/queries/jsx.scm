[(jsx_opening_element name: (_) @of) (jsx_self_closing_element name: (_) @of)] @call
