; Tests CUDA_SVD, and exits with status 1 if anything is wrong.

pro expect, holds, what
  compile_opt idl2
  if holds then return
  print, 'FAILED: ', what
  exit, status=1
end

pro expect_factors, a, m, n
  compile_opt idl2
  what = strjoin(strtrim([m, n], 2), ' x ') + ' ' + size(a, /tname)
  k = m < n
  original = a
  cuda_svd, a, w, u, vt
  expect, array_equal(a, original), what + ': A is preserved'
  expect, n_elements(w) eq k, what + ': the length of W'
  expect, (size(u, /dimensions))[0] eq k && n_elements(u) eq k * m, what + ': the shape of U'
  expect, (size(vt, /dimensions))[0] eq n && n_elements(vt) eq n * k, what + ': the shape of VT'
  expect, min(w) ge 0 && array_equal(w, w[reverse(sort(w))]), what + ': W descends'
  tolerance = 30 * (k + sqrt(m > n)) * (machar(double=size(w, /type) eq 5)).eps
  product = k eq 1 ? reform(u ## vt) * w[0] : u ## diag_matrix(w) ## vt
  expect, n_elements(product) eq m * n && total(abs(product - a) le tolerance * w[0]) eq m * n, what + ': the product'
  expect, total(abs(total(abs(u) ^ 2, /double) - k) le k * tolerance), what + ': the columns of U have length 1'
end

pro expect_error, a, words
  compile_opt idl2
  catch, code
  if code ne 0 then begin
    catch, /cancel
    expect, strpos(!error_state.msg, words) ge 0, '"' + !error_state.msg + '" holds "' + words + '"'
    expect, n_elements(w) eq 0, 'an error leaves W alone'
    return
  endif
  cuda_svd, a, w, u, vt
  expect, 0, 'an error about ' + words
end

pro test_cuda_svd
  compile_opt idl2
  catch, code
  if code ne 0 then expect, 0, !error_state.msg
  seed = 1
  foreach shape, list([9, 4], [4, 9], [6, 6], [1, 5], [5, 1]) do begin
    expect_factors, randomn(seed, shape[1], shape[0]), shape[0], shape[1]
  endforeach
  expect_factors, randomn(seed, 4, 9, /double), 9, 4
  expect_factors, complex(randomn(seed, 4, 9), randomn(seed, 4, 9)), 9, 4
  expect_factors, indgen(4, 9), 9, 4
  expect_error, [[1.0, !values.f_nan], [3.0, 4.0]], 'NaN or infinity'
  expect_error, ['text'], 'numeric array'
  expect_error, fltarr(2, 2, 2), 'two dimensions'
  print, 'CUDA_SVD passed'
  exit, status=0
end
