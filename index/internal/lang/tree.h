#include <stdbool.h>
#include <stdint.h>

// A Node is one entry of a syntax tree laid out in preorder.
typedef struct {
  uint16_t kind, field;
  bool named, extra, faulty;
  int32_t start, end; // bytes
  int32_t parent;
  int32_t after; // the first node that is not inside this one
} Node;

typedef struct {
  Node *nodes; // from malloc; NULL if the time ran out or the grammar gave up
  int32_t count;
} Tree;

enum { ERROR_KIND = 1 };

void install_allocator(void);

// kinds maps the grammar's symbols to Node.kind. Symbols that map to 0 are left out.
Tree parse_flat(const void *language, const uint16_t *kinds, const char *text, uint32_t length, uint64_t micros);

uint32_t ts_language_field_count(const void *language);
