upgrade:
  cudnn: {from: 7, to: 8.0.4.30}
where: {cuda: 10.2}
