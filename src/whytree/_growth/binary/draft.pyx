# A tree while it grows node by node, and the queue of the nodes that wait.

cdef const double UNSEARCHED = 1e300  # a priority above every gain


# The highest priority goes first, and of equal ones the lowest turn.
cdef struct Waiting:
    double priority
    int64_t turn
    intp node


# Its arrays move when they grow, so no pointer into them outlasts `make_room`.
cdef struct Draft:
    Node* nodes  # parents come before their children, and siblings are adjacent
    double* figures  # by node: its values, and then its tallies
    Waiting* queue  # a binary heap
    Listed* listed
    intp n_classes, n_values, n_figures
    intp n_nodes, n_waiting, n_listed
    intp node_room, queue_room, listed_room


cdef void start_draft(Draft* draft, intp n_classes, intp n_numbers) noexcept nogil:
    """Without classes, a node has `n_numbers` values, and a mean and a variance for each."""
    memset(draft, 0, sizeof(Draft))
    draft.n_classes, draft.n_values = n_classes, n_classes or n_numbers
    draft.n_figures = draft.n_values + (n_classes or 2 * n_numbers)


cdef void empty_draft(Draft* draft) noexcept nogil:
    free(draft.nodes)
    free(draft.figures)
    free(draft.queue)
    free(draft.listed)
    start_draft(draft, draft.n_classes, draft.n_values)


cdef inline double* values_of(const Draft* draft, intp index) noexcept nogil:
    return draft.figures + index * draft.n_figures


cdef inline double* tallies_of(const Draft* draft, intp index) noexcept nogil:
    return values_of(draft, index) + draft.n_values


cdef int make_room(Draft* draft, intp n_nodes, intp n_listed) except -1 nogil:
    """For so many more nodes and listed categories. Records number both in 32 bits."""
    cdef intp room
    if max(draft.n_nodes + n_nodes, draft.n_listed + n_listed) > BLANK_RANK:
        out_of_memory()
    if draft.n_nodes + n_nodes > draft.node_room:
        room = max(draft.n_nodes + n_nodes, 2 * draft.node_room + 64)
        resize(&draft.nodes, room, sizeof(Node))
        resize(&draft.figures, room, draft.n_figures * sizeof(double))
        draft.node_room = room
    if draft.n_listed + n_listed > draft.listed_room:
        room = 2 * (draft.n_listed + n_listed)
        resize(&draft.listed, room, sizeof(Listed))
        draft.listed_room = room
    return 0


cdef intp add_node(Draft* draft, intp parent, intp start, intp stop) except -1 nogil:
    make_room(draft, 1, 0)
    cdef Node* node = &draft.nodes[draft.n_nodes]
    memset(node, 0, sizeof(Node))
    clear_floats(values_of(draft, draft.n_nodes), draft.n_figures)
    node.parent, node.start, node.stop, node.feature = parent, start, stop, -1
    node.depth = draft.nodes[parent].depth + 1 if parent >= 0 else 0
    node.lowest, node.highest = -INFINITY, INFINITY
    draft.n_nodes += 1
    return draft.n_nodes - 1


cdef intp add_children(Draft* draft, intp index, intp middle) except -1 nogil:
    """Add the two nodes that part a node's places at `middle`. Returns the left one."""
    add_node(draft, index, draft.nodes[index].start, middle)
    return add_node(draft, index, middle, draft.nodes[index].stop) - 1


cdef void hand_down(const Node* parent, Node* left, Node* right, int direction) noexcept nogil:
    """Give children that are summed up all else that follows from their parent."""
    left.seed, right.seed = split_mix(parent.seed, 0), split_mix(parent.seed, 1)
    left.idle = right.idle = min(parent.idle + (parent.leader <= parent.noise), <int>MOST_IDLE)
    bound_children(parent, left, right, direction)


cdef int adopt_split(
    Draft* draft, Node* node, intp index, const Scan* scan, intp column
) except -1 nogil:
    """Give a node the scan's split of `column`, if any, and list its categories in the draft."""
    node.feature = column
    if column < 0:
        return 0
    cdef const Choice* choice = &scan.choices[column]
    cdef intp at, first = scan.layout.starts[column]
    node.low, node.high, node.blank_side = choice.low, choice.high, choice.blank_side
    node.first_listed, node.n_listed = draft.n_listed, 0
    if scan.layout.is_category[column]:
        node.n_listed = choice.n_filled - (choice.blank_side >= 0)
        make_room(draft, 0, node.n_listed)
        for at in range(first, first + node.n_listed):
            draft.listed[draft.n_listed] = Listed(index, scan.filled[at], scan.sides[at])
            draft.n_listed += 1
    return 0


cdef double priority_of(const Node* node) noexcept nogil:
    """Its gain, so rounded that gains which are equal up to rounding tie."""
    if not node.leader > max(node.noise, 1e-290):
        return 0
    cdef int places = decimal_places(node.leader, 9)
    cdef int power = places if places >= 0 else -places
    cdef double scale = POWERS_OF_TEN[power] if power < N_EXACT_POWERS else 10.0 ** power
    return rint(node.leader * scale) / scale if places >= 0 else rint(node.leader / scale) * scale


cdef inline bint goes_before(const Waiting* one, const Waiting* other) noexcept nogil:
    return one.priority > other.priority or one.priority == other.priority and one.turn < other.turn


cdef int push_waiting(Draft* draft, double priority, int64_t turn, intp node) except -1 nogil:
    cdef Waiting entry = Waiting(priority, turn, node)
    cdef intp at = draft.n_waiting
    if at == draft.queue_room:
        resize(&draft.queue, 2 * at + 64, sizeof(Waiting))
        draft.queue_room = 2 * at + 64
    draft.n_waiting += 1
    while at and goes_before(&entry, &draft.queue[(at - 1) >> 1]):
        draft.queue[at] = draft.queue[(at - 1) >> 1]
        at = (at - 1) >> 1
    draft.queue[at] = entry
    return 0


cdef intp pop_waiting(Draft* draft) noexcept nogil:
    """Take the first node, which is that of `queue[0]`."""
    cdef Waiting* queue = draft.queue
    cdef intp below, at = 0, first = queue[0].node, size = draft.n_waiting - 1
    cdef Waiting last = queue[size]
    while 2 * at + 1 < size:
        below = 2 * at + 1
        below += below + 1 < size and goes_before(&queue[below + 1], &queue[below])
        if goes_before(&last, &queue[below]):
            break
        queue[at] = queue[below]
        at = below
    queue[at], draft.n_waiting = last, size
    return first


cdef void leave_unsplit(Draft* draft) noexcept nogil:
    """Make a leaf of each node that still waits, once the leaves are used up."""
    cdef intp at
    for at in range(draft.n_waiting):
        draft.nodes[draft.queue[at].node].feature = -1
    draft.n_waiting = 0


cdef void copy_node(Draft* draft, intp index, const Draft* source, intp own) noexcept nogil:
    draft.nodes[index] = source.nodes[own]
    memcpy(values_of(draft, index), values_of(source, own), draft.n_figures * sizeof(double))


cdef intp take_cutting(Draft* part, const Draft* whole, intp index) except -1 nogil:
    """Copy a node to grow apart. Its copy is a root, whose parent is -1 - `index`."""
    cdef intp own = add_node(part, -1, 0, 0)
    copy_node(part, own, whole, index)
    part.nodes[own].parent = -1 - index
    return own


cdef int graft(Draft* whole, Draft* part) except -1 nogil:
    """Move back all that grew from cuttings."""
    cdef intp own, index, parent
    make_room(whole, part.n_nodes, part.n_listed)
    for own in range(part.n_nodes):
        parent = part.nodes[own].parent
        if parent < 0:
            index = -1 - parent
            parent = whole.nodes[index].parent
        else:
            index, parent = whole.n_nodes, part.nodes[parent].parent
            whole.n_nodes += 1
        copy_node(whole, index, part, own)
        whole.nodes[index].parent = parent
        whole.nodes[index].first_listed += whole.n_listed
        part.nodes[own].parent = index  # where its children find it
    for own in range(part.n_listed):
        whole.listed[whole.n_listed + own] = part.listed[own]
    whole.n_listed += part.n_listed
    empty_draft(part)
    return 0
