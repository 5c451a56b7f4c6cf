"""Every tuned number of the method."""

HISTORY = 256  # steps of a unit's own past, in windows of doubling length
RESPONSE = 64  # steps by which a unit may follow an input; the first MOST_LAGS count one by one
MOST_LAGS = 10  # that are taken without being asked for
WINDOW = 4  # lags past the last link, from which a drive's course is learned
EVIDENCE = 5.0  # in nats, at which a drive is as likely as not, or another lag is taken
SHARPNESS = 3.0  # the evidence for the drop after the last link, over that for any later drop
ROUGHNESS = 0.1  # the evidence for a drop that a drive shows by chance, over that for the drive
FASTEST_FADING = 0.8  # of a drive, in one step. What fades faster is as likely a link's own tail
STIFFNESS = 60.0  # standard errors of fit, that it takes to bend the interpolation's weights by 1
OVERGUESS = 0.25  # the share by which the guess at a bias may exceed the bias that it reveals
BLOCKS = 50  # of steps, which are taken as independent
