-- The colours of plots.

---@class clune.view.Theme
---@field paper integer
---@field text integer
---@field ticks integer
---@field frame integer
---@field grid integer
---@field legend integer
---@field cycle integer[]

---@type table<string, clune.view.Theme>
return {
  dark = {
    paper = 0x0e1014ff,
    text = 0xe8ebf0ff,
    ticks = 0xa9b1c0ff,
    frame = 0x566074ff,
    grid = 0xffffff12,
    legend = 0x171a21e0,
    cycle = {
      0x5aa9ffff, 0xffa245ff, 0x5cc46cff, 0xff6b66ff, 0xb794f4ff,
      0xc79a82ff, 0xf591d3ff, 0xb0b6c0ff, 0xd4d64aff, 0x45d4e3ff,
    },
  },
  -- The cycle is Tableau's ten, as in Matplotlib.
  light = {
    paper = 0xffffffff,
    text = 0x000000ff,
    ticks = 0x262626ff,
    frame = 0x262626ff,
    grid = 0x00000014,
    legend = 0xffffffe0,
    cycle = {
      0x1f77b4ff, 0xff7f0eff, 0x2ca02cff, 0xd62728ff, 0x9467bdff,
      0x8c564bff, 0xe377c2ff, 0x7f7f7fff, 0xbcbd22ff, 0x17becfff,
    },
  },
}
