return function(cl, try)
  local a = try(function() return cl.range(1, 6000, "float32"):reshape { 60, 100 } end)
  try(cl.colorize, a, { colormap = "gray" })
  try(cl.colorize, a, { colormap = "gray", range = { 0, 8192 }, relief = true })
  try(cl.colorize, a, { colormap = { "#000000", { 1, 0.5, 0 } } })
  local image = try(cl.rgba, a:reshape { 60, 100, 1 })
  try(cl.draw_points, a:reshape { 3000, 2 }, { background = image, extent = { 0, 6000, 0, 6000 } })
  local camera = { eye = { 0, 0, -9 }, right = { 1, 0, 0 }, up = { 0, 1, 0 }, forward = { 0, 0, 1 }, fov = 120 }
  try(cl.draw_points, a:reshape { 2000, 3 }, { shape = { 9, 9 }, camera = camera })
end
