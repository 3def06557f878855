-- Compiled steps, recorded and replayed. They write to nothing, since a failure may stop them halfway.
return function(cl, try)
  local grid = try(function() return cl.eval(cl.linspace(0, 1, 12000):reshape { 2, 6000 }) end)
  local at = try(function() return cl.eval((grid[1] * 100):astype "int32" + 1) end)
  local step = try(cl.compile, function(row) return (row[at] + { 2 }):cumsum(), row end)
  try(function() return step(grid[1]) end)
  try(function() return step(grid[1]) end)
  local sums = try(function() return step(grid[2]) end)
  try(function() return sums[-1] end)
end
