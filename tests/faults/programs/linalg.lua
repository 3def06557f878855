-- Factorisations on the device and on the host.
return function(cl, try)
  local matrix = try(cl.array, { { 4.0, 1 }, { 1, 3 } })
  try(function() return cl.linalg.solve(matrix, matrix[1])[1] end)
  try(function() return cl.linalg.cholesky(matrix)[{ 1, 1 }] end)
  try(function() return select(2, cl.linalg.svd(matrix))[1] end)
  try(function() return cl.linalg.solve(cl.eye(40) + 1, cl.ones(40))[1] end)
  local batch = try(cl.broadcast_to, matrix, { 1024, 2, 2 })
  try(function() return cl.linalg.inv(batch)[{ 9, 1, 1 }] end)
  try(function() return select(2, cl.linalg.svd(batch))[{ 9, 1 }] end)
end
