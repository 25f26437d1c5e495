cimport cython
from edgerec.kernels.articles cimport ArticleColumns
from edgerec.kernels.ranking cimport Ranking

cpdef double trend(double clicks, double expected, double k) noexcept
@cython.locals(entries=dict, entry=Py_ssize_t)
cpdef list count_entries(dict entry_of, list counts, long long[::1] rows, Py_ssize_t column, list ids, list cells)
@cython.locals(table=ArticleColumns, article=int, expected=double, score=list, own_clicks=double, own_expected=double)
cpdef void add_to_scores(dict scores, Ranking ranking, list articles, list rates, double clicks, double premium, double video, double k)
