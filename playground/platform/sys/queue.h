/* The macros of queue(3) that ncsim uses. musl has no such header. */
#pragma once

#define LIST_HEAD(Name, Type)                                                                      \
    struct Name {                                                                                  \
        struct Type *first;                                                                        \
    }
/* `incoming` is the address of the pointer to this element. */
#define LIST_ENTRY(Type)                                                                           \
    struct {                                                                                       \
        struct Type *next, **incoming;                                                             \
    }

#define LIST_INIT(head) ((head)->first = nullptr)
#define LIST_FIRST(head) ((head)->first)
#define LIST_EMPTY(head) (!(head)->first)
#define LIST_NEXT(element, field) ((element)->field.next)
#define LIST_FOREACH(element, head, field)                                                         \
    for ((element) = (head)->first; (element); (element) = (element)->field.next)

#define LIST_INSERT_HEAD(head, element, field)                                                     \
    do {                                                                                           \
        (element)->field.next = (head)->first;                                                     \
        if ((head)->first)                                                                         \
            (head)->first->field.incoming = &(element)->field.next;                                \
        (head)->first = (element);                                                                 \
        (element)->field.incoming = &(head)->first;                                                \
    } while (false)

#define LIST_REMOVE(element, field)                                                                \
    do {                                                                                           \
        if ((element)->field.next)                                                                 \
            (element)->field.next->field.incoming = (element)->field.incoming;                     \
        *(element)->field.incoming = (element)->field.next;                                        \
    } while (false)
