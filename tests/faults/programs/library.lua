-- The C steps under the library's statistics, filters and random numbers.
return function(cl, try)
  local line = try(function() return cl.eval(cl.linspace(0, 1, 70000)) end)
  local at = try(function() return cl.eval((line * 9):astype "int32" + 1) end)
  try(function() return line:median() end)
  try(function() return line:correlate { 1, 2, 1 }[2] end)
  try(function() return line:windows(3)[{ 2, 2 }] end)
  try(function() return cl.zeros(10):max_at(at, line)[1] end)
  try(function() return cl.rng(1):poisson(5000, { lam = 3 })[1] end)
end
