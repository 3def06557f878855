-- Factorisations on the device and on the host.
return function(cl, try)
  local matrix = try(cl.array, { { 4.0, 1 }, { 1, 3 } })
  try(function() return cl.linalg.solve(matrix, matrix[1])[1] end)
  try(function() return cl.linalg.cholesky(matrix)[{ 1, 1 }] end)
  try(function() return select(2, cl.linalg.svd(matrix))[1] end)
end
