;+
; The thin singular value decomposition A = U ## diag_matrix(W) ## VT, on any GPU, through the givens library.
;
;   CUDA_SVD, A, W, U, VT
;
; A has M rows and N columns, so its dimensions are [N, M]; it is left as it is. With k = min(M, N), W gets k values in
; descending order, U gets M rows and k columns, and VT gets k rows and N columns. FLOAT, DOUBLE, COMPLEX and DCOMPLEX
; keep their type, and integers become FLOAT. A failure is an IDL error, and leaves W, U and VT as they were.
;
; The environment variable GIVENS_LIBRARY names the shared library. Without it, the library lies beside this file.
;-

function cuda_svd_library
  compile_opt idl2, hidden
  library = getenv('GIVENS_LIBRARY')
  if library ne '' then return, library
  case 1 of
    !version.os_family eq 'Windows': name = 'givens.dll'
    !version.os eq 'darwin': name = 'libgivens.dylib'
    else: name = 'libgivens.so'
  endcase
  return, file_dirname((routine_info('cuda_svd', /source)).path, /mark_directory) + name
end

pro cuda_svd, a, w, u, vt
  compile_opt idl2
  on_error, 2

  if n_params() ne 4 then message, 'usage: CUDA_SVD, A, W, U, VT'
  type = size(a, /type)
  axes = size(a, /n_dimensions)
  is_integer = total(type eq [1, 2, 3, 12, 13, 14, 15]) gt 0
  is_floating = total(type eq [4, 5, 6, 9]) gt 0
  if ~(is_integer || is_floating) || axes lt 1 || axes gt 2 then message, 'A must be a numeric array of one or two dimensions'
  library = cuda_svd_library()
  if ~file_test(library) then message, library + ' was not found: set GIVENS_LIBRARY to the givens shared library'

  ; IDL drops a last dimension of 1, so a single row has one dimension.
  n = long64((size(a, /dimensions))[0])
  m = n_elements(a) / n
  k = m < n
  if is_integer then type = 4
  values = make_array(k, type=(type eq 4 || type eq 6) ? 4 : 5)
  left = make_array(k, m, type=type)
  right = make_array(n, k, type=type)
  text = bytarr(1024)
  sizes = long64([type, m, n, n_elements(text) - 1])

  matrix = is_integer ? float(a) : a
  status = call_external(library, 'givens_idl_gesvd', sizes, matrix, values, left, right, text)
  if status ne 0 then message, string(text)

  w = temporary(values)
  u = reform(temporary(left), k, m)
  vt = reform(temporary(right), n, k)
end
