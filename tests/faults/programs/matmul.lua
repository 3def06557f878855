return function(cl, try)
  local a = try(function() return (cl.range(1, 30000, "float32") % 7):reshape { 15, 40, 50 } end)
  local b = try(function() return a[1]:transpose() end)
  try(cl.matmul, a, b)
  try(function() return cl.matmul(a:reshape { -1, 10 }:transpose(), a:reshape { -1, 10 }) end)
  try(function() return cl.matmul(a[2], a[1][1]) end)
  try(function() return cl.matmul(a:reshape { -1, 50 }, a[1][1]) end)
end
