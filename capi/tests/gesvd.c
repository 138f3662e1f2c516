/* Tests the C interface: all four types, both layouts, padded leading dimensions, and each kind of refusal. */

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "givens.h"

#define EXPECT(condition)                                                                      \
    do {                                                                                       \
        if (!(condition)) {                                                                    \
            fprintf(stderr, "%s:%d: %s: %s is false. %s\n", __FILE__, __LINE__, __func__, #condition, \
                    givens_last_error());                                                      \
            exit(1);                                                                           \
        }                                                                                      \
    } while (0)

enum { LD = 11, SIZE = LD * LD, UNTOUCHED = -99 };

static int at(int layout, int row, int column) {
    return layout == GIVENS_ROW_MAJOR ? row * LD + column : row + column * LD;
}

static double uniform(void) { return 2.0 * rand() / RAND_MAX - 1; }

#define DEFINE_TEST(name, gesvd, Scalar, Real, epsilon)                                        \
    static void name(int layout, int m, int n) {                                               \
        int k = m < n ? m : n, written = 0;                                                    \
        double tolerance = 30 * (k + sqrt(m + n - k)) * epsilon;                               \
        Scalar a[SIZE], original[SIZE], u[SIZE], vt[SIZE];                                     \
        Real s[LD], alone[LD];                                                                 \
        for (int i = 0; i < SIZE; i++) a[i] = NAN, u[i] = vt[i] = UNTOUCHED;                   \
        for (int i = 0; i < m * n; i++) a[at(layout, i / n, i % n)] = (Scalar)(uniform() + I * uniform()); \
        memcpy(original, a, sizeof a);                                                         \
                                                                                               \
        EXPECT(gesvd(layout, m, n, a, LD, s, u, LD, vt, LD) == GIVENS_OK);                     \
        EXPECT(gesvd(layout, m, n, a, LD, alone, NULL, 0, NULL, 0) == GIVENS_OK);              \
        EXPECT(memcmp(a, original, sizeof a) == 0);                                            \
        for (int i = 0; i < SIZE; i++) written += (u[i] != UNTOUCHED) + (vt[i] != UNTOUCHED);  \
        EXPECT(written == k * (m + n));                                                        \
        for (int p = 0; p < k; p++) {                                                          \
            EXPECT(s[p] >= (p + 1 < k ? s[p + 1] : 0) && fabs(s[p] - alone[p]) <= tolerance * s[0]); \
            for (int q = 0; q < k; q++) {                                                      \
                double complex left = -(p == q), right = -(p == q);                            \
                for (int i = 0; i < m; i++) left += conj(u[at(layout, i, p)]) * u[at(layout, i, q)]; \
                for (int j = 0; j < n; j++) right += conj(vt[at(layout, p, j)]) * vt[at(layout, q, j)]; \
                EXPECT(cabs(left) <= tolerance && cabs(right) <= tolerance);                   \
            }                                                                                  \
        }                                                                                      \
        for (int i = 0; i < m * n; i++) {                                                      \
            double complex error = a[at(layout, i / n, i % n)];                                \
            for (int p = 0; p < k; p++) error -= u[at(layout, i / n, p)] * s[p] * vt[at(layout, p, i % n)]; \
            EXPECT(cabs(error) <= tolerance * s[0]);                                           \
        }                                                                                      \
    }

DEFINE_TEST(test_s, givens_sgesvd, float, float, FLT_EPSILON)
DEFINE_TEST(test_d, givens_dgesvd, double, double, DBL_EPSILON)
DEFINE_TEST(test_c, givens_cgesvd, float complex, float, FLT_EPSILON)
DEFINE_TEST(test_z, givens_zgesvd, double complex, double, DBL_EPSILON)

static int refused(int status, int code, const char *words) {
    return status == code && strstr(givens_last_error(), words) != NULL;
}

static void test_refusals(void) {
    const int row = GIVENS_ROW_MAJOR, invalid = GIVENS_INVALID_ARGUMENT;
    float a[4] = {3, 0, 0, INFINITY}, s[2] = {UNTOUCHED, UNTOUCHED}, u[4];
    EXPECT(refused(givens_sgesvd(7, 2, 2, a, 2, s, NULL, 0, NULL, 0), invalid, "layout"));
    EXPECT(refused(givens_sgesvd(row, -2, 2, a, 2, s, NULL, 0, NULL, 0), invalid, "negative"));
    EXPECT(refused(givens_sgesvd(row, 2, 2, a, 1, s, NULL, 0, NULL, 0), invalid, "lda"));
    EXPECT(refused(givens_sgesvd(row, 2, 2, a, 2, s, u, 1, NULL, 0), invalid, "ldu"));
    EXPECT(refused(givens_sgesvd(row, 2, 2, NULL, 2, s, NULL, 0, NULL, 0), invalid, "a is null"));
    EXPECT(refused(givens_sgesvd(row, 2, 2, a, INT64_MAX, s, NULL, 0, NULL, 0), invalid, "no memory holds"));
    EXPECT(refused(givens_sgesvd(row, 1 << 20, 1 << 20, a, 1 << 20, s, NULL, 0, NULL, 0), GIVENS_TOO_LARGE, "limit"));
    EXPECT(refused(givens_sgesvd(row, 2, 2, a, 2, s, NULL, 0, NULL, 0), GIVENS_NOT_FINITE, "NaN or infinity"));
    EXPECT(s[0] == UNTOUCHED && s[1] == UNTOUCHED);

    a[3] = -4;
    EXPECT(givens_sgesvd(row, 2, 2, a, 2, s, NULL, 0, NULL, 0) == GIVENS_OK && *givens_last_error() == 0);
    EXPECT(fabs(s[0] - 4) < 1e-5 && fabs(s[1] - 3) < 1e-5);
    EXPECT(givens_sgesvd(row, 0, 2, NULL, 2, NULL, NULL, 0, NULL, 0) == GIVENS_OK);
}

int main(void) {
    static const int shapes[][2] = {{7, 5}, {5, 7}};
    for (int layout = GIVENS_ROW_MAJOR; layout <= GIVENS_COL_MAJOR; layout++) {
        for (int i = 0; i < 2; i++) {
            test_s(layout, shapes[i][0], shapes[i][1]);
            test_d(layout, shapes[i][0], shapes[i][1]);
            test_c(layout, shapes[i][0], shapes[i][1]);
            test_z(layout, shapes[i][0], shapes[i][1]);
        }
    }
    test_refusals();
    puts("the C interface passed");
    return 0;
}
