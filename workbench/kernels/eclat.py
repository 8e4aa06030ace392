"""Depth-first search for frequent, closed and maximal itemsets.

Each step adds a candidate column to the current set and builds the new set's table. A candidate
that is in all of the new set's baskets is a perfect extension, and joins the set without a step.
Earlier columns become excluded. If one of those is a perfect extension, nothing further down is
closed or maximal, so no store of found sets is needed and threads share nothing but a counter.

The stack is explicit and all state is in arrays, so the search can pause at any step: to be
interrupted, to hand over its output, or to be given larger arenas.
"""

from workbench.arrays import Array
from workbench.kernels.conditional_database import (
    ENTRY_COST,
    FREQUENT,
    MAXIMAL,
    ROW_COST,
    Record,
    fill,
    lay_out,
    merge,
    operations,
    record_type,
    room_to_merge,
    schedule_merge,
)
from workbench.kernels.cubes import HEADER, cube_size, write_record
from workbench.kernels.jit import inline, kernel, on_demand, step
from workbench.kernels.machine import (
    LANES,
    LOW_HALF,
    Pointer,
    at,
    claim,
    covers,
    intersect,
    popcount,
    whole_vectors,
)
from workbench.kernels.ordering import sort_words
from workbench.kernels.projection import Chosen, bring_near, count_columns

GOAL = record_type(
    "family",
    "min_count",
    "floor",  # No set with a lower count is wanted. It may rise during the search.
    "shortest",
    "longest",
)
PROGRESS = record_type(
    "depth",
    "work",
    "finished",
    "ints_needed",
    "words_needed",
    "n_written",
    "n_steps",
)
RECORD_STEPS = 16  # Writing a record, and having it read, takes about this many steps' time.
CACHED_INTS = 1 << 22  # Larger tables of rows do not stay in the processor's cache.
BUILT, REJECTED, NO_ROOM = range(3)


@kernel
def search(
    goals: Array,
    roots: Array,
    next_root: Array,
    may_omit: Array,
    top_ints: Array,
    top_words: Array,
    progresses: Array,
    tables: Array,
    ints: Array,
    words: Array,
    scratch: Array,
    buffer: Array,
    near: Array,
    out: Array,
    budget: int,
) -> float:
    """Search on for `budget` operations, write records to `out`, and return the sets found.

    `tables[0]` describes the top table, whose columns `roots` are claimed one at a time.
    `may_omit[item]` is -1 if the item is optional as a perfect extension, and otherwise 0.
    `scratch` has four rows, each with a place for every top column and one more.
    """
    goal, progress = goals[0], progresses[0]
    family, shortest, longest = goal.family, goal.shortest, goal.longest
    path, arena = at(scratch, 0), at(words, 0)
    progress.ints_needed, progress.words_needed = len(ints), len(words)
    depth, stop_at = progress.depth, progress.work + budget
    n_found, n_written, n_unchanged = 0.0, 0, 0
    while progress.work < stop_at and n_written + HEADER + scratch.shape[1] <= len(out):
        parent, table = tables[depth], tables[depth + 1]
        if parent.cursor < parent.n_excluded:
            if depth:
                depth -= 1
                continue
            turn = claim(at(next_root, 0), 1)
            if turn >= len(roots):
                progress.finished = True
                break
            parent.cursor = roots[turn]
        if progress.work >= parent.merge_at:
            if not _has_room(progress, 0, room_to_merge(parent)):
                break
            merge(parent, arena, family)

        source = arena if depth else at(top_words, 0)
        key = source[parent.keys + parent.cursor]
        count, outcome = key >> 32, REJECTED
        reach = parent.length + parent.n_columns - parent.cursor
        if count >= goal.floor and reach >= shortest:
            n_unchanged = min(n_unchanged, parent.length)
            path[parent.length] = source[parent.items + (key & LOW_HALF)]
            table.length, table.n_optional = parent.length + 1, parent.n_optional
            table.keys = parent.words_end if depth else 0
            table.ints_end = parent.ints_end if depth else 0
            table.n_columns = table.n_excluded = 0
            is_last = parent.cursor + 1 == parent.n_columns
            if family == FREQUENT and (is_last or table.length - table.n_optional == longest):
                outcome = BUILT
            elif parent.width:
                outcome = _extend_bits(goal, progress, parent, source, table, arena, path, depth)
            else:
                rows = _holders(parent, ints if depth else top_ints, source, count, buffer, near)
                outcome = _extend_rows(
                    goal, progress, parent, source, rows, table, ints, arena, scratch
                )
            if outcome == NO_ROOM:
                break
        parent.cursor = parent.cursor - 1 if depth else -1
        progress.work, progress.n_steps = progress.work + 8, progress.n_steps + 1
        if outcome == REJECTED:
            continue

        for place in range(parent.length + 1, table.length):
            table.n_optional -= may_omit[path[place]]
            path[place] ^= may_omit[path[place]]
        table.cursor, table.n_slots = table.n_columns - 1, table.n_columns
        length, listed = table.length, family != MAXIMAL or table.n_columns == 0
        if family == MAXIMAL and table.n_columns > table.n_excluded and table.width:
            count, length, listed = _climb(goal, progress, table, arena, path)
        size = cube_size(length, table.n_optional, shortest, longest)[0] if listed else 0.0
        if size:
            n_written += write_record(at(out, n_written), count, path, n_unchanged, length)
            n_found, n_unchanged = n_found + size, length
            progress.n_steps += RECORD_STEPS
        if table.cursor >= table.n_excluded and table.length - table.n_optional < longest:
            schedule_merge(table, progress.work)
            depth += 1
    progress.depth, progress.n_written = depth, n_written
    return n_found


@inline
def _has_room(progress: Record, n_ints: int, n_words: int) -> bool:
    """Whether the arenas are large enough. If not, notes the need for the caller to meet."""
    if n_ints <= progress.ints_needed and n_words <= progress.words_needed:
        return True
    progress.ints_needed = max(progress.ints_needed, n_ints)
    progress.words_needed = max(progress.words_needed, n_words)
    return False


@inline
def _meet(out: Pointer, one: Pointer, other: Pointer, shifts: Pointer, width: int) -> int:
    if width == 1:
        both = out[0] = one[0] & other[0]
        return popcount(both) << shifts[0]
    return intersect(out, one, other, 0, shifts, width)


@inline
def _least_useful(goal: Record) -> int:
    """The count below which a column can be dropped. Maximality is judged at `min_count` alone."""
    return goal.min_count if goal.family == MAXIMAL else goal.floor


@inline
def _extend_bits(
    goal: Record,
    progress: Record,
    parent: Record,
    source: Pointer,
    table: Record,
    words: Pointer,
    path: Pointer,
    depth: int,
) -> int:
    """Build `table` by intersecting the cursor's bitset with each other column's."""
    width, cursor, n_columns = parent.width, parent.cursor, parent.n_columns
    keys, items, bits = at(source, parent.keys), at(source, parent.items), at(source, parent.bits)
    count, baskets = keys[cursor] >> 32, at(bits, (keys[cursor] & LOW_HALF) * width)
    n_earlier = 0 if goal.family == FREQUENT else cursor
    if n_earlier:
        progress.work += n_earlier * (1 + (width > 1))
        if _any_holds(bits, parent.n_excluded, baskets, width):
            if depth:
                _drop_cursor(parent, keys)
            return REJECTED
        for column in range(cursor - 1, parent.n_excluded - 1, -1):
            if _any_holds(at(bits, (keys[column] & LOW_HALF) * width), 1, baskets, width):
                return REJECTED

    # Candidates fill slots upwards from one point, and then excluded columns downwards.
    middle_key = table.keys + n_earlier
    middle_item = middle_key + n_columns
    own_shifts = whole_vectors(middle_item + n_columns)
    middle_bits = own_shifts + (n_earlier + (depth == 0)) * width
    if not _has_room(progress, 0, middle_bits + (n_columns - cursor + 2) * width):
        return NO_ROOM
    new_keys, new_items = at(words, middle_key), at(words, middle_item)
    new_bits, shifts = at(words, middle_bits), at(source, parent.shifts)
    least, n_kept, n_excluded, length = _least_useful(goal), 0, 0, table.length

    # Each result is written to the next free slot, which is then kept or reused without a branch.
    for column in range(cursor + 1, n_columns):
        slot = keys[column] & LOW_HALF
        shared = _meet(at(new_bits, n_kept * width), baskets, at(bits, slot * width), shifts, width)
        new_keys[n_kept] = shared << 32 | n_kept
        new_items[n_kept] = path[length] = items[slot]
        n_kept += (shared >= least) & (shared < count)
        length += shared == count
    progress.work += (n_columns - cursor) * operations(width)
    if n_earlier and (n_kept or goal.family == MAXIMAL):
        for column in range(cursor - 1, -1, -1):
            other, out = keys[column] & LOW_HALF, at(new_bits, ~n_excluded * width)
            n_excluded += _meet(out, baskets, at(bits, other * width), shifts, width) >= least
            if n_excluded and not n_kept:
                break  # One frequent extension shows that a set is not maximal.
        progress.work += cursor * operations(width)

    table.n_columns, table.n_excluded, table.length = n_excluded + n_kept, n_excluded, length
    if n_kept:
        if n_kept > 1:
            sort_words(new_keys, n_kept)
        if n_excluded:
            for column in range(n_kept):
                new_keys[column] += n_excluded
            for column in range(n_excluded):
                new_keys[column - n_excluded] = column
        table.keys, table.items = middle_key - n_excluded, middle_item - n_excluded
        table.bits, table.words_end = middle_bits - n_excluded * width, middle_bits + n_kept * width
        table.width, table.n_rows = width, min(count, parent.n_rows)
        table.shifts = parent.shifts if depth else own_shifts
        for word in range(width * (depth == 0)):
            words[own_shifts + word] = shifts[word]
    return BUILT


@inline
def _any_holds(bits: Pointer, n_slots: int, baskets: Pointer, width: int) -> bool:
    """Whether any of the first slots has all the baskets."""
    if width == 1:
        n_holding = 0
        for slot in range(n_slots):
            n_holding += baskets[0] & ~bits[slot] == 0
        return n_holding > 0
    for slot in range(n_slots - 1, -1, -1):
        word = 0
        while covers(at(bits, slot * width + word), at(baskets, word)):
            word += LANES
            if word == width:
                return True
    return False


@inline
def _drop_cursor(table: Record, keys: Pointer) -> None:
    """A candidate within an excluded column can add nothing, nor show what that one does not."""
    table.n_columns -= 1
    for column in range(table.cursor, table.n_columns):
        keys[column] = keys[column + 1]


@inline
def _holders(
    table: Record, ints: Array, words: Pointer, count: int, buffer: Array, near: Array
) -> Chosen:
    """The rows that hold the cursor's column."""
    rows = at(ints, table.holders + words[table.holder_ends + table.cursor] - count)
    source = True, words, at(ints, table.entries), len(ints) - table.entries
    chosen = Chosen(*source, rows, count, at(buffer, 0), at(buffer, buffer.shape[1]))
    if table.holders - table.entries > CACHED_INTS:
        return bring_near(chosen, at(near, 0), len(near))
    return chosen


@on_demand
def _extend_rows(
    goal: Record,
    progress: Record,
    parent: Record,
    source: Pointer,
    rows: Chosen,
    table: Record,
    ints: Array,
    words: Pointer,
    scratch: Array,
) -> int:
    """Build `table` from the rows that hold the cursor's column. Here slots are in column order."""
    room, cursor = scratch.shape[1], parent.cursor
    path, counts = at(scratch, 0), at(scratch, room)
    seen, new_column = at(scratch, 2 * room), at(scratch, 3 * room)
    if not _has_room(progress, 0, table.keys + 2 * parent.n_columns):
        return NO_ROOM
    count, items = rows.n_rows, at(source, parent.items)
    n_seen = count_columns(rows, parent.n_columns, counts, seen)

    keys, least = at(words, table.keys), _least_useful(goal)
    first = cursor + 1 if goal.family == FREQUENT else 0
    n_kept, n_entries = 0, 0
    for place in range(n_seen):
        column = seen[place]
        shared, counts[column], new_column[column] = counts[column], 0, -1
        keys[n_kept] = shared << 32 | column
        n_kept += (shared >= least) & (column >= first) & (column != cursor)
        n_entries += shared
    progress.work += count * ROW_COST + n_entries * ENTRY_COST

    n_useful, n_kept, n_excluded = n_kept, 0, 0
    for place in range(n_useful):
        key = keys[place]
        is_excluded = key & LOW_HALF < cursor
        if key >> 32 < count:
            keys[n_kept] = keys[n_excluded]
            keys[n_excluded if is_excluded else n_kept] = key
            n_kept, n_excluded = n_kept + 1, n_excluded + is_excluded
        elif is_excluded:
            return REJECTED
        else:
            path[table.length] = items[key & LOW_HALF]
            table.length += 1
    table.n_columns, table.n_excluded, table.items = n_kept, n_excluded, table.keys + n_kept
    if n_kept == n_excluded:
        return BUILT

    sort_words(at(keys, n_excluded), n_kept - n_excluded)
    for slot in range(n_kept):
        column = keys[slot] & LOW_HALF
        keys[slot] += slot - column
        words[table.items + slot], new_column[column] = items[column], slot
    lay_out(table, words, count, goal.family)
    if not _has_room(progress, table.ints_end, table.words_end + 2 * table.width):
        return NO_ROOM
    fill(table, at(ints, 0), words, rows, new_column)
    return BUILT


@step
def _climb(
    goal: Record, progress: Record, table: Record, words: Pointer, path: Pointer
) -> tuple[int, int, bool]:
    """Add candidates greedily, commonest first. Returns the summit's count, length and maximality.

    Any other maximal set here holds a candidate that the summit lacks. So the summit's columns
    move to the end, past the cursor, and never start a branch.
    """
    width, keys, bits = table.width, at(words, table.keys), at(words, table.bits)
    shifts = at(words, table.shifts)
    baskets, trial = at(words, table.words_end), at(words, table.words_end + width)
    for word in range(width):
        baskets[word] = -1
    count, length = 0, table.length
    progress.work += table.n_columns * operations(width)
    for column in range(table.n_columns - 1, -1, -1):
        key = keys[column]
        shared = _meet(trial, baskets, at(bits, (key & LOW_HALF) * width), shifts, width)
        if shared >= goal.min_count:
            if column < table.n_excluded:
                return count, length, False
            for moved in range(column, table.cursor):
                keys[moved] = keys[moved + 1]
            keys[table.cursor] = key
            table.cursor -= 1
            path[length] = words[table.items + (key & LOW_HALF)]
            baskets, trial, count, length = trial, baskets, shared, length + 1
    return count, length, count >= goal.floor
