# Threads that share the steps of one kernel, without the GIL.
#
# Handing a task to Python's pool takes longer than many steps do. A team's helpers watch for the
# next step for a moment before they sleep. The caller takes whatever no helper has begun, so it
# never waits for a thread that the system has not run yet.

from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
    PyThread_release_lock, PyThread_type_lock,
)

from threading import Thread

cdef extern from * nogil:
    """
    #if defined(__GNUC__) || defined(__clang__)
    #define whytree_load(at) __atomic_load_n(at, __ATOMIC_SEQ_CST)
    #define whytree_add(at, value) __atomic_fetch_add(at, value, __ATOMIC_SEQ_CST)
    #define whytree_swap(at, value) __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST)
    #else
    #define whytree_load(at) _InterlockedCompareExchange64(at, 0, 0)
    #define whytree_add(at, value) _InterlockedExchangeAdd64(at, value)
    #define whytree_swap(at, value) _InterlockedExchange64(at, value)
    #endif

    #ifdef _WIN32
    __declspec(dllimport) int __stdcall SwitchToThread(void);
    #define whytree_give_way() SwitchToThread()
    #else
    #include <sched.h>
    #define whytree_give_way() sched_yield()
    #endif
    """
    int64_t atomic_load "whytree_load" (int64_t* at)
    # These two return what was there before.
    int64_t atomic_add "whytree_add" (int64_t* at, int64_t value)
    int64_t atomic_swap "whytree_swap" (int64_t* at, int64_t value)
    # Let another thread have this core, if one waits for it.
    void give_way "whytree_give_way" ()

cdef enum:
    LOOKS_BEFORE_SLEEP = 1000  # some tenths of a millisecond

# Does one item of a step. `member` numbers the thread, from 0 for the caller.
ctypedef int (*TeamTask)(void* context, intp item, intp member) except -1 nogil


cdef struct Sleeper:
    PyThread_type_lock alarm  # held, but for the moment of waking
    int64_t is_asleep


@cython.final
cdef class Team:
    """A context manager. Its helpers start at the first step that is shared, and end with it."""

    cdef readonly intp size
    cdef TeamTask task
    cdef void* context
    cdef intp n_items
    cdef int64_t n_unclaimed, n_unfinished, has_failed, is_closed
    cdef Sleeper* sleepers
    cdef list helpers
    cdef object error

    def __cinit__(self, intp size=1):
        self.size, self.helpers = max(size, 1), []

    def __dealloc__(self):
        cdef intp member
        for member in range(self.size if self.sleepers else 0):
            if self.sleepers[member].alarm:
                PyThread_free_lock(self.sleepers[member].alarm)
        free(self.sleepers)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._close()

    def each(self, function, intp n_items):
        """Call `function` with each number below `n_items`, in any order."""
        with nogil:
            self.run(call_in_python, <void*>function, n_items)

    cdef int run(self, TeamTask task, void* context, intp n_items) except -1 nogil:
        """Do all items of a step. A task must not start another step of several items."""
        cdef intp item, member
        if n_items <= 1 or self.size == 1 or self.is_closed:
            for item in range(n_items):
                task(context, item, 0)
            return 0
        if not self.sleepers:
            self._start()
        self.task, self.context, self.n_items = task, context, n_items
        atomic_swap(&self.n_unfinished, n_items)
        atomic_swap(&self.n_unclaimed, n_items)
        for member in range(1, min(self.size, n_items)):
            self._wake(member)
        try:
            self._take_items(0)
        finally:
            self._wait(0)
        if atomic_load(&self.has_failed):
            self._raise_error()
        return 0

    cdef int _start(self) except -1 with gil:
        cdef intp member
        self.sleepers = <Sleeper*>allocated(calloc(self.size, sizeof(Sleeper)))
        for member in range(self.size):
            self.sleepers[member].alarm = allocated(PyThread_allocate_lock())
            PyThread_acquire_lock(self.sleepers[member].alarm, WAIT_LOCK)
        for member in range(1, self.size):
            helper = Thread(target=self._help, args=(member,), daemon=True)
            helper.start()
            self.helpers.append(helper)
        return 0

    cdef int _close(self) except -1:
        cdef intp member
        atomic_swap(&self.is_closed, True)
        for member in range(1, self.size if self.sleepers else 0):
            self._wake(member)
        while self.helpers:
            self.helpers.pop().join()
        return 0

    cdef int _raise_error(self) except -1 with gil:
        self._close()
        if self.error is not None:  # else it was the caller's own, and has been raised
            raise self.error
        return 0

    def _help(self, intp member):
        try:
            with nogil:
                while not atomic_load(&self.is_closed):
                    self._take_items(member)
                    self._wait(member)
        except BaseException as error:
            self.error = error

    cdef int _take_items(self, intp member) except -1 nogil:
        cdef int64_t n_left, n_ended
        cdef bint is_done
        while True:
            # A step cannot end while an item of it is claimed, so its fields are safe to read.
            n_left = atomic_add(&self.n_unclaimed, -1)
            if n_left <= 0:
                return 0
            is_done, n_ended = False, 1
            try:
                self.task(self.context, self.n_items - n_left, member)
                is_done = True
            finally:
                if not is_done:  # and the rest are dropped
                    atomic_swap(&self.has_failed, True)
                    n_left = atomic_swap(&self.n_unclaimed, 0)
                    n_ended += max(n_left, 0)
                if atomic_add(&self.n_unfinished, -n_ended) == n_ended:
                    self._wake(0)

    cdef bint _may_go_on(self, intp member) noexcept nogil:
        if member == 0:
            return atomic_load(&self.n_unfinished) == 0
        return atomic_load(&self.n_unclaimed) > 0 or atomic_load(&self.is_closed)

    cdef void _wait(self, intp member) noexcept nogil:
        cdef Sleeper* sleeper = &self.sleepers[member]
        cdef intp _look
        for _look in range(LOOKS_BEFORE_SLEEP):
            if self._may_go_on(member):
                return
            give_way()
        while not self._may_go_on(member):
            atomic_swap(&sleeper.is_asleep, True)
            if self._may_go_on(member) and atomic_swap(&sleeper.is_asleep, False):
                return  # before anyone rang
            PyThread_acquire_lock(sleeper.alarm, WAIT_LOCK)

    cdef void _wake(self, intp member) noexcept nogil:
        if atomic_swap(&self.sleepers[member].is_asleep, False):
            PyThread_release_lock(self.sleepers[member].alarm)


cdef int call_in_python(void* function, intp item, intp _member) except -1 with gil:
    (<object>function)(item)
    return 0


cdef inline intp share_start(intp count, intp share, intp n_shares) noexcept nogil:
    """Where one of so many even shares of `count` things starts."""
    return <int64_t>count * share // n_shares
