# First put the package beside this file: npm pack --pack-destination examples/kubernetes
FROM node:22-slim
WORKDIR /app
COPY taskfit-*.tgz ./
RUN npm install --ignore-scripts ./taskfit-*.tgz @kubernetes/client-node@1.4.0
USER 1000
ENTRYPOINT ["node", "node_modules/.bin/taskfit"]
CMD ["kubernetes"]
